# frozen_string_literal: true

module Lazulite
  # L D L^H of one symmetric or Hermitian matrix, with Bunch and Kaufman's pivots. cuSOLVER has no
  # such routine for Hermitian matrices, so this takes a step, and a wait, for each block of D.
  class BunchKaufman
    # It gives the least bound on the growth of the elements.
    THRESHOLD = (1 + Math.sqrt(17)) / 8

    def initialize(matrix, hermitian)
      @rest = matrix.copy
      @hermitian = hermitian
      @lower = Matrices.identity(matrix)
      @blocks = matrix.new_zeros
      @order = (0...matrix.shape.last).to_a
      @done = 0
    end

    # [l, d, order], where l[order, true] is lower triangular.
    def factors
      eliminate(choose_block) while @done < @order.size
      order = Conversion.cast(Int32, @order, @lower)
      outer = @lower.new_zeros
      outer[order, true] = @lower unless outer.empty?
      [outer, @blocks, order]
    end

    private

    # Moves the next block of D to the corner of what is left, and returns its size.
    def choose_block
      corner, *below = magnitudes(0)
      largest = below.reject(&:nan?).max || 0
      return 1 unless corner < THRESHOLD * largest

      candidate = below.index(largest) + 1
      others = magnitudes(candidate)
      diagonal = others.delete_at(candidate)
      rival = others.reject(&:nan?).push(largest).max
      return 1 if corner >= THRESHOLD * largest * (largest / rival)

      (diagonal >= THRESHOLD * rival ? 1 : 2).tap { |size| exchange(size - 1, candidate) }
    end

    # By LAPACK's measure, so that the pivots are the same.
    def magnitudes(column) = @rest[true, column].to_a.map { |value| value.real.abs + value.imag.abs }

    def exchange(*pair)
      @rest[pair, true] = @rest[pair.reverse, true].copy
      @rest[true, pair] = @rest[true, pair.reverse].copy
      rows = pair.map { |position| position + @done }
      @lower[rows, 0...@done] = @lower[rows.reverse, 0...@done].copy if @done > 0
      @order[rows.first], @order[rows.last] = @order.values_at(*rows.reverse)
    end

    def eliminate(size)
      span = @done...(@done += size)
      block = @rest[0...size, 0...size]
      @blocks[span, span] = block
      return if @done == @order.size

      multipliers = divide(@rest[size.., 0...size], block)
      @lower[@done.., span] = multipliers
      rest = @rest[size.., size..] - Matrices.product(multipliers, @rest[0...size, size..])
      @rest = Matrices.mirror(rest, false, hermitian: @hermitian)
    end

    # A block that is a lone zero has only zeros below it.
    def divide(columns, block)
      return Core.apply(Op::WHERE, block.class, block.eq(0), 0, columns / block) if block.size == 1

      Matrices.transpose(Core.solve(Matrices.transpose(block), Matrices.transpose(columns)))
    end
  end
end
