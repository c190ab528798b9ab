# frozen_string_literal: true

module Numo
  # What minimize is made of.
  module Optimize
    # Limited-memory BFGS in a box. An element that the gradient presses against a bound is held
    # still, the others take the quasi-Newton step, and the path is projected back into the box.
    class Minimizer
      Point = Struct.new(:x, :value, :gradient)

      # Wolfe's conditions: the share of the promised decrease that a step must give, and the share
      # of the slope that may be left.
      DECREASE = 1e-4
      CURVATURE = 0.9

      # By then a step has been halved or doubled beyond what a double can tell.
      LINE_TRIES = 60

      def initialize(bounds: nil, factr: 1e7, pgtol: 1e-5, maxcor: 10, maxiter: 15_000, &objective)
        @bounds = bounds && DFloat.cast(bounds).then { |pairs| [pairs[true, 0], pairs[true, 1]] }
        @least_gain = factr * Float::EPSILON
        @least_gradient = pgtol
        @memory = maxcor
        @most_iterations = maxiter
        @objective = objective
        @history = []
        @evaluations = @iterations = 0
      end

      def run(start)
        @point = evaluate(projected(DFloat.cast(start).dup))
        task = nil
        task = iterate until task
        { task:, x: @point.x, fnc: @point.value, jcb: @point.gradient, n_iter: @iterations, n_fev: @evaluations,
          n_jev: @evaluations, success: task.start_with?("CONVERGENCE") }
      end

      private

      # The reason to stop, or nil.
      def iterate
        return "CONVERGENCE: the projected gradient is within pgtol" if stationary?
        return "STOP: maxiter was reached" if @iterations >= @most_iterations

        following = search(direction)
        return advance(following) if following

        "ABNORMAL: no step lowers the function" unless @history.slice!(0..).any?
      end

      def advance(following)
        previous = @point
        @point = following
        @iterations += 1
        @history = [*@history, [following.x - previous.x, following.gradient - previous.gradient]].last(@memory)
        scale = [previous.value.abs, following.value.abs, 1].max
        "CONVERGENCE: the gain is within factr" if previous.value - following.value <= @least_gain * scale
      end

      def evaluate(x)
        @evaluations += 1
        value, gradient = @objective.call(x.dup)
        Point.new(x, Float(value), DFloat.cast(gradient).reshape(*x.shape))
      end

      def projected(x) = @bounds ? DFloat.minimum(DFloat.maximum(x, @bounds.first), @bounds.last) : x

      def stationary?
        gradient = @bounds ? @point.x - projected(@point.x - @point.gradient) : @point.gradient
        gradient.abs.max(nan: true) <= @least_gradient
      end

      def direction
        return Curvature.new(@history).step(@point.gradient) unless @bounds

        x, _, gradient = *@point
        free = ~(((x <= @bounds.first) & (gradient > 0)) | ((x >= @bounds.last) & (gradient < 0)))
        Curvature.new(@history.map { |pair| pair.map { |change| change * free } }).step(gradient * free)
      end

      # Halves or doubles the step until it meets both conditions, or else gives the last that met the first.
      def search(direction, length = 1.0, short = 0.0, long = nil)
        best = nil
        LINE_TRIES.times do
          trial = evaluate(projected(@point.x + (direction * length)))
          next length = (short + (long = length)) / 2 unless lowers?(trial)
          return trial if flattens?(trial) || trial.x == best&.x

          best = trial
          short = length
          length = long ? (short + long) / 2 : length * 2
        end
        best
      end

      def slope(point, trial) = point.gradient.mulsum(trial.x - @point.x)
      def lowers?(trial) = slope(@point, trial).then { |at| at < 0 && trial.value <= @point.value + (DECREASE * at) }
      def flattens?(trial) = slope(trial, trial) >= CURVATURE * slope(@point, trial)
    end

    # The inverse Hessian that pairs of a step and its change of the gradient stand for.
    class Curvature
      def initialize(pairs)
        @triples = pairs.map { |step, change| [step, change, step.mulsum(change)] }
                        .select { |_, change, product| product > Float::EPSILON * change.mulsum(change) }
      end

      # Nocedal's two loops. With nothing to go by, the step has length 1.
      def step(gradient)
        return gradient / -::Math.sqrt(gradient.mulsum(gradient)) if @triples.empty?

        weights = @triples.reverse.map do |step, change, product|
          (step.mulsum(gradient) / product).tap { |weight| gradient -= change * weight }
        end
        -@triples.reduce(gradient * scale) do |sum, (step, change, product)|
          sum + (step * (weights.pop - (change.mulsum(sum) / product)))
        end
      end

      private

      def scale = @triples.last.then { |_, change, product| product / change.mulsum(change) }
    end

    private_constant :Minimizer, :Curvature
  end
end
