# frozen_string_literal: true

module Lazulite
  # Norms and condition numbers. An order is a number, "inf" or "-inf", or for matrices "fro" or "nuc".
  module Norms
    OF_MATRICES = {
      "f" => MatrixNorm::OF_FROBENIUS, "fro" => MatrixNorm::OF_FROBENIUS, "nuc" => MatrixNorm::OF_NUCLEAR,
      1.0 => MatrixNorm::OF_1, 2.0 => MatrixNorm::OF_2, Float::INFINITY => MatrixNorm::OF_INF,
      -1.0 => MatrixNorm::OF_MINUS_1, -2.0 => MatrixNorm::OF_MINUS_2, -Float::INFINITY => MatrixNorm::OF_MINUS_INF
    }.freeze
    private_constant :OF_MATRICES

    # Of vectors along one axis, or matrices in two. By default those are the last two, if there are two.
    def norm(a, ord = nil, axis: nil, keepdims: false)
      a, = Matrices.cast(NArray.asarray(a))
      axes = Norms.axes(axis || [-2, -1].last(a.ndim), a.ndim)
      order = axes.size == 1 ? Norms.of_vectors(ord || 2) : Norms.of_matrices(ord || "fro")
      scales = order == (axes.size == 1 ? 2 : MatrixNorm::OF_FROBENIUS) && !a.empty?
      (scales ? Norms.scaled(a.abs, order, axes, keepdims) : Core.norm(a, order, axes, keepdims)).extract
    end

    def cond(a, ord = nil)
      a, = ord ? Matrices.square(a) : Matrices.general(a)
      Core.cond(a, Norms.of_matrices(ord || 2)).extract
    end

    class << self
      def axes(axis, ndim)
        axes = [axis].flatten.map { |one| Axes.one(one, ndim, ArgumentError) }
        return axes if axes.size.between?(1, 2) && axes.uniq == axes

        raise ArgumentError, "a norm takes one axis or two, not #{axis}"
      end

      def of_vectors(ord) = parse(ord).tap { |order| refuse(ord, "vectors") unless order.is_a?(Float) }
      def of_matrices(ord) = OF_MATRICES.fetch(parse(ord)) { refuse(ord, "matrices") }

      # As in BLAS, squares do not overflow or vanish. A power of two changes no other result.
      def scaled(magnitudes, order, axes, keepdims)
        type = magnitudes.class
        exponent = Core.apply(Op::FREXP_EXPONENT, type, Core.along(Along::MAX, magnitudes, axes, true, false))
        norm = Core.norm(Core.apply(Op::LDEXP, type, magnitudes, -exponent), order, axes, keepdims)
        Core.apply(Op::LDEXP, type, norm, Core.reshape(exponent, norm.shape))
      end

      private

      def parse(ord)
        text = ord.to_s.downcase
        return text.start_with?("-") ? -Float::INFINITY : Float::INFINITY if text.match?(/\A-?inf(inity)?\z/)

        Float(text, exception: false) || text
      end

      def refuse(ord, kind) = raise(ArgumentError, "#{kind} have no norm of order #{ord.inspect}")
    end
  end
end
