# frozen_string_literal: true

# Programs of scalars, elements and tiny arrays, as people write them for Numo. small_work.rb loads
# this file once for each library. Each returns numbers that tell whether it ran right.
module Programs
  module_function

  def scattered(seed, *shape)
    source = Random.new(seed)
    DFloat.cast(Array.new(shape.reduce(:*)) { source.rand }).reshape(*shape)
  end

  # Reads and writes of elements.
  def edit_distance(length = 250)
    first, second = [1, 2].map { |seed| Int32.cast(scattered(seed, length) * 4) }
    table = Int32.zeros(length + 1, length + 1)
    table[true, 0] = table[0, true] = Int32.new(length + 1).seq
    (1..length).each do |i|
      (1..length).each do |j|
        changed = table[i - 1, j - 1] + (first[i - 1] == second[j - 1] ? 0 : 1)
        table[i, j] = [changed, table[i - 1, j] + 1, table[i, j - 1] + 1].min
      end
    end
    table[length, length]
  end

  def gauss_seidel(side = 40)
    grid = DFloat.zeros(side, side)
    grid[0, true] = 1
    40.times do
      (1...side - 1).each do |i|
        (1...side - 1).each { |j| grid[i, j] = (grid[i - 1, j] + grid[i + 1, j] + grid[i, j - 1] + grid[i, j + 1]) / 4 }
      end
    end
    grid.sum
  end

  # Arithmetic on vectors of three.
  def orbit
    position = DFloat[1, 0, 0.1]
    velocity = DFloat[0, 1, 0]
    10_000.times do
      velocity -= position * (0.001 / (position.square.sum**1.5))
      position += 0.001 * velocity
    end
    position.to_a
  end

  # A branch on a reduction in each step.
  def fixed_points
    targets = scattered(3, 300, 8) + 1
    Array.new(300) do |row|
      target = targets[row, true]
      root = DFloat.ones(8)
      root = (root * 0.75) + (target / root * 0.25) while ((root * root) - target).abs.max > 1e-10
      root.mean
    end
  end

  # Tiny products.
  def kalman_filter
    step = DFloat[[1, 0.1, 0], [0, 1, 0.1], [0, 0, 1]]
    sensor = DFloat[1, 0, 0]
    covariance = DFloat.eye(3)
    noise = covariance * 0.01
    scattered(4, 2000).to_a.reduce(DFloat.zeros(3)) do |state, reading|
      covariance = step.dot(covariance).dot(step.transpose) + noise
      gain = covariance.dot(sensor) / (sensor.dot(covariance.dot(sensor)) + 0.5)
      covariance -= gain[true, :new] * sensor.dot(covariance)
      step.dot(state).then { |guess| guess + (gain * (reading - sensor.dot(guess))) }
    end.to_a
  end

  # The libraries draw different numbers, so only the rounded spread of the samples is compared.
  def metropolis(samples = 10_000)
    source = Random.new(5)
    point = DFloat.zeros(4)
    chain = DFloat.zeros(samples, 4)
    samples.times do |row|
      proposal = point + DFloat.new(4).rand_norm
      point = proposal if Math.log(source.rand) < 0.5 * ((point**2).sum - (proposal**2).sum)
      chain[row, true] = point
    end
    chain.stddev.round
  end

  # Views of rows.
  def elimination(size = 40)
    Array.new(10) do |seed|
      matrix = scattered(seed, size, size)
      size.times do |k|
        pivot = k + matrix[k.., k].abs.max_index
        matrix[[k, pivot], true] = matrix[[pivot, k], true].dup
        (k + 1...size).each { |i| matrix[i, true] -= matrix[k, true] * (matrix[i, k] / matrix[k, k]) }
      end
      matrix.diagonal.prod
    end
  end

  def online_perceptron
    inputs = scattered(6, 500, 16) - 0.5
    labels = DFloat.cast(inputs.sum(axis: 1) > 0)
    weights = DFloat.zeros(16)
    5000.times do |turn|
      input = inputs[turn % 500, true]
      guess = 1 / (1 + NMath.exp(-(weights * input).sum(keepdims: true)))
      weights.inplace + (input * (labels[turn % 500] - guess) * 0.1)
    end
    weights.to_a
  end

  def k_means
    points = scattered(7, 300, 2)
    centres = points[0...5, true].dup
    labels = Int32.zeros(300)
    15.times do
      300.times { |i| labels[i] = ((centres - points[i, true])**2).sum(axis: 1).min_index }
      5.times { |k| centres[k, true] = points[labels.eq(k).where, true].mean(axis: 0) }
    end
    centres.to_a
  end

  # Masks.
  def epidemic
    risks = scattered(8, 32)
    Array.new(3000) do |day|
      ill = risks > 0.7
      risks[ill] *= 0.6
      risks[risks < 0.05] = 0.3
      risks += 0.01 * (day % 5)
      ((risks > 0.2) & ~ill).any? ? ill.count_true : -1
    end
  end

  # Arrays from Ruby's Arrays, and back.
  def robot_arm
    Array.new(3000) do |step|
      cos = Math.cos(step * 0.01)
      sin = Math.sin(step * 0.01)
      joint = DFloat[[cos, -sin, 1], [sin, cos, 0], [0, 0, 1]]
      joint.dot(joint).dot(NArray[step * 0.001, 0, 1]).clip(-2, 2).to_a
    end
  end

  def q_learning
    source = Random.new(9)
    values = scattered(9, 25, 4) * 0.01
    10_000.times.reduce(0) do |state, _|
      action = source.rand < 0.1 ? source.rand(4) : values[state, true].max_index
      following = (state + [1, -1, 5, -5][action]) % 25
      worth = (following == 12 ? 1 : 0) + (0.9 * values[following, true].max)
      values[state, action] += 0.1 * (worth - values[state, action])
      following
    end
    values.sum
  end

  # Blocks.
  def histogram
    values = scattered(10, 20, 10)
    counts = Int32.zeros(10)
    total = 0
    300.times do
      values = values.map { |value| 3.9 * value * (1 - value) }
      values.each { |value| counts[(value * 10).floor] += 1 }
      values[0, true].each_with_index { |value, index| total += value * index }
    end
    [total, *counts.to_a]
  end

  NAMES = %i[edit_distance gauss_seidel orbit fixed_points kalman_filter metropolis elimination online_perceptron
             k_means epidemic robot_arm q_learning histogram].freeze
end
