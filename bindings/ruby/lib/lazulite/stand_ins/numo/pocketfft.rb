# frozen_string_literal: true

Numo::Pocketfft = Lazulite::Pocketfft
