# frozen_string_literal: true

require_relative "helper"
require "lazulite/cumo"
require "rbs"

class SignatureTest < LazuliteTest
  FOLDER = File.expand_path("../sig", __dir__)

  def test_the_signatures_name_every_method_and_no_other
    declared = Dir["#{FOLDER}/*.rbs"].flat_map do |path|
      [RBS::Parser.parse_signature(File.read(path))].flatten.flat_map { |node| declared_methods(node, nil) }
    end

    assert_empty defined_methods - declared
    assert_empty declared - defined_methods
  end

  private

  def declared_methods(node, scope)
    case node
    when RBS::AST::Declarations::Class, RBS::AST::Declarations::Module
      node.members.flat_map { |member| declared_methods(member, [scope, node.name].compact.join("::")) }
    when RBS::AST::Members::MethodDefinition then ["#{scope}#{node.singleton? ? "." : "#"}#{node.name}"]
    else []
    end
  end

  # Core is written in C, and is private.
  def defined_methods
    modules = ObjectSpace.each_object(Module).select { |owner| owner.name&.match?(/\A(Lazulite(?!::Core)|Cumo)\b/) }
    modules.product(%w[# .]).flat_map do |owner, mark|
      holder = mark == "." ? owner.singleton_class : owner
      (holder.instance_methods(false) + holder.private_instance_methods(false)).map { |name| "#{owner}#{mark}#{name}" }
    end
  end
end
