# frozen_string_literal: true

module Lazulite
  # The reductions of floats. They take the arguments that Totals describes.
  module Statistics
    def mean(...) = Reduction.new(self, ...).total(Along::MEAN).extract

    # Of a sample: it divides by n - 1. With nan: true, that of nothing but NaN is 0, as in Numo.
    def var(...) = spread(Along::VAR, Reduction.new(self, ...))
    def stddev(...) = spread(Along::STDDEV, Reduction.new(self, ...))

    def rms(...)
      squares = (is_a?(ComplexParts) ? abs : view).square
      Core.unary(Op::SQRT, Reduction.new(self, ...).total(Along::MEAN, squares)).extract
    end

    # The covariances of the rows, each of which is a variable. Weights are by frequency, or by importance.
    def cov(other = nil, ddof: 1, fweights: nil, aweights: nil)
      samples = other ? NArray.vstack([self, other]) : view
      weights = [fweights, aweights].compact.map { |list| NArray.cast(list).view }.reduce(:*)
      return weighted_covariance(samples, weights, ddof, aweights && NArray.cast(aweights)) if weights

      centered = samples - samples.mean(axis: -1, keepdims: true)
      centered.dot(adjoint(centered)) / (samples.shape.last - ddof)
    end

    private

    def spread(kind, reduction)
      result = reduction.total(kind)
      result = Core.apply(Op::WHERE, result.class, reduction.total(Along::ALL, isnan), 0, result) if reduction.nan?
      result.extract
    end

    def adjoint(matrix) = (matrix.ndim < 2 ? matrix : matrix.swapaxes(-2, -1)).conj

    def weighted_covariance(samples, weights, ddof, aweights)
      total = weights.sum(axis: -1, keepdims: true)
      freedom = total - (aweights ? (weights * aweights.view).sum(axis: -1, keepdims: true) * ddof / total : ddof)
      raise ArgumentError, "the weights leave no degrees of freedom" if (freedom <= 0).any?

      centered = samples - (samples.mulsum(weights, axis: -1, keepdims: true) / total)
      (centered * weights).dot(adjoint(centered)) / freedom
    end
  end
end
