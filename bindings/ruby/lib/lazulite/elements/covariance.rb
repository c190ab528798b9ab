# frozen_string_literal: true

module Lazulite
  # The covariance of numbers.
  module Covariance
    # The covariances of the rows, each of which is a variable. Weights are by frequency, or by importance.
    def cov(other = nil, ddof: 1, fweights: nil, aweights: nil)
      samples = other ? Core.kin(NArray, self).vstack([self, other]) : view
      weights = [fweights, aweights].compact.map { |list| NArray.cast(list).view }.reduce(:*)
      return weighted_covariance(samples, weights, ddof, aweights && NArray.cast(aweights)) if weights

      centered = samples - samples.mean(axis: -1, keepdims: true)
      centered.dot(adjoint(centered)) / (samples.shape.last - ddof)
    end

    private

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
