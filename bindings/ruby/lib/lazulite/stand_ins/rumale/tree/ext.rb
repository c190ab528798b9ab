# frozen_string_literal: true

# The extension of rumale-tree links to Numo's, and cannot be loaded. With this in its place,
# require "rumale" works, and only the fitting of a tree is refused.
module Rumale
  # Rumale's decision trees.
  module Tree
    # The methods that the extension gives to each kind of tree.
    module ExtDecisionTreeClassifier
      private

      def find_split_params(*)
        raise Lazulite::UnsupportedError, "Rumale's trees are written against Numo's C API, which Lazulite lacks"
      end
      alias node_impurity find_split_params
      alias stop_growing? find_split_params
    end

    ExtDecisionTreeRegressor = ExtDecisionTreeClassifier
    ExtGradientTreeRegressor = ExtDecisionTreeClassifier
  end
end
