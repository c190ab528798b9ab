# frozen_string_literal: true

module Lazulite
  # LAPACK's pivots: row i was exchanged with row pivots[i], counted from 1, for each i in turn.
  module Pivots
    class << self
      # Where each of the +rows+ came from. It reads the pivots.
      def order(pivots, rows)
        Matrices.positions(rows, pivots) do |list, *|
          list.each_with_index.with_object((0...rows).to_a) do |(pivot, row), order|
            raise ArgumentError, "pivot #{pivot} is not among the rows 1 to #{rows}" unless pivot.between?(1, rows)

            order[row], order[pivot - 1] = order.values_at(pivot - 1, row)
          end
        end
      end

      # The x with a.dot(x) = sides, from the factors of a.
      def solve(factors, order, sides)
        halfway = Core.solve_triangular(factors, take_rows(sides, order), false, true)
        Core.solve_triangular(factors, halfway, true, false)
      end

      # The same for the transpose of a.
      def solve_transposed(factors, order, sides)
        factors = Matrices.transpose(factors)
        exchanged = Core.solve_triangular(factors, Core.solve_triangular(factors, sides, false, false), true, true)
        take_rows(exchanged, Core.along(Along::ARGSORT, order, [-1], false, false)).copy
      end

      # The pivots that a program gives with the square +factors+.
      def cast(pivots, factors)
        pivots = Conversion.cast(Int32, pivots, factors)
        return pivots if pivots.shape.last == factors.shape.last

        raise NArray::ShapeError, "pivots of shape #{pivots.shape} do not match factors of shape #{factors.shape}"
      end

      private

      def take_rows(x, order) = Matrices.transpose(Matrices.take_columns(Matrices.transpose(x), order))
    end
  end
end
