# frozen_string_literal: true

require_relative "helper"
require "lazulite/numo"
require "numo/optimize"

class OptimizeTest < LazuliteTest
  def rosenbrock(point)
    x, y = point.to_a
    [((1 - x)**2) + (100 * ((y - (x * x))**2)), DFloat[(2 * (x - 1)) - (400 * x * (y - (x * x))), 200 * (y - (x * x))]]
  end

  def minimize(**options) = Numo::Optimize.minimize(fnc: method(:rosenbrock), jcb: true, x_init: [-1.2, 1], **options)

  def test_a_valley_is_followed_to_its_end
    result = minimize(factr: 10)

    assert_close [1, 1], result[:x], 1e-5
    assert result[:success]
    assert_operator result[:n_fev], :<, 100
  end

  def test_bounds_hold
    assert_close [0.5, 0.25], minimize(bounds: DFloat[[-INF, 0.5], [0, INF]], factr: 10)[:x], 1e-5
    assert_close [2, 3], minimize(bounds: [[2, 5], [-1, 3]])[:x], 0
  end

  def test_the_gradient_may_have_a_function_of_its_own_and_both_take_arguments
    fnc = ->(x, centre:) { (x - centre).square.sum }
    jcb = ->(x, centre:) { 2 * (x - centre) }
    start = DFloat.zeros(3)

    assert_close [5, 5, 5], Numo::Optimize.minimize(fnc:, jcb:, x_init: start, args: { centre: 5 })[:x], 1e-6
    assert_values [0, 0, 0], start
  end

  def test_a_run_that_ends_early_is_no_success
    assert_equal [3, false], minimize(maxiter: 3).values_at(:n_iter, :success)
    refute minimize(fnc: ->(x) { [NAN, x * NAN] })[:success]
    refute minimize(fnc: ->(x) { [x.sum, -x.new_ones] })[:success]
  end

  def test_other_methods_and_unknown_options_are_refused
    assert_error(ArgumentError, "only L-BFGS-B") { minimize(method: "SCG") }
    assert_error(ArgumentError, "tolerance") { minimize(tolerance: 1) }
  end
end
