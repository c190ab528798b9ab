AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

Style/Documentation:
  Exclude: ["**/tests/*"]

# Numo and Cumo chose these names: count_1, cudaSetDevice, set_real, sin(x), solve(a, b).
Naming/VariableNumber:
  CheckMethodNames: false
  CheckSymbols: false
Naming/MethodName:
  AllowedPatterns: [\Acuda]
Naming/AccessorMethodName:
  Exclude: ["**/complex_parts.rb"]
Naming/MethodParameterName:
  AllowedNames: [a, b, id, lu, x, y]

# `a.inplace - 1` writes to a, and `a > 0` is an array.
Lint/Void:
  Enabled: false
Style/NumericPredicate:
  Enabled: false

# Arithmetic on arrays counts as calls, and a test is a list of cases.
Metrics/AbcSize:
  Max: 30
  Exclude: ["**/tests/*", "**/small_programs.rb"]
Metrics/CyclomaticComplexity:
  Max: 9
Metrics/PerceivedComplexity:
  Max: 9
Metrics/MethodLength:
  CountAsOne: [heredoc]
  Exclude: ["**/tests/*"]
Metrics/ModuleLength:
  Exclude: ["**/small_programs.rb"]
Metrics/ClassLength:
  Exclude: ["**/tests/*"]

# mkmf is configured through its globals.
Style/GlobalVars:
  Exclude: ["**/extconf.rb"]
