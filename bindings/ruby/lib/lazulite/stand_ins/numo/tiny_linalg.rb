# frozen_string_literal: true

Numo::TinyLinalg = Lazulite::Linalg
