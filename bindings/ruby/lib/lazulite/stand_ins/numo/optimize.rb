# frozen_string_literal: true

require_relative "optimize/minimizer"

module Numo
  # The default method of numo-optimize, which Rumale's linear models use.
  module Optimize
    # Programs turn a tolerance into +factr+ with this.
    module Lbfgsb
      DBL_EPSILON = Float::EPSILON
    end

    # +fnc+ gives the value at a point. +jcb+ gives the gradient, or is true if +fnc+ gives both.
    # +bounds+ has a row of the lowest and highest value for each element.
    def self.minimize(fnc:, x_init:, jcb:, args: nil, **options)
      method = options.fetch(:method, "L-BFGS-B")
      raise ArgumentError, "Lazulite has only L-BFGS-B, not #{method}" if method.downcase.delete("-") != "lbfgsb"

      call = ->(function, x) { args.is_a?(Hash) ? function.call(x, **args) : function.call(x, *listed(args)) }
      settings = options.except(:method, :verbose, :xtol, :ftol, :jtol)
      Minimizer.new(**settings) { |x| jcb == true ? call[fnc, x] : [call[fnc, x], call[jcb, x]] }.run(x_init)
    end

    def self.listed(args) = args.is_a?(Array) ? args : [args].compact
    private_class_method :listed
  end
end
