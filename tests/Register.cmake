# Read by CTest. Adds a test PROGRAM.NAME for each test that the program lists.
function(register_tests program label)
  get_filename_component(prefix "${program}" NAME)
  execute_process(COMMAND "${program}" --list OUTPUT_VARIABLE names RESULT_VARIABLE status)
  string(REGEX MATCHALL "[^\n]+" names "${names}")
  # A program that is not built, or crashes, must fail instead of having no tests.
  if(NOT status EQUAL 0)
    add_test(${prefix} "${program}" --list)
    set_tests_properties(${prefix} PROPERTIES LABELS ${label})
  endif()
  foreach(name IN LISTS names)
    add_test(${prefix}.${name} "${program}")
    set_tests_properties(${prefix}.${name} PROPERTIES LABELS ${label} TIMEOUT 600 SKIP_RETURN_CODE 77
                         ENVIRONMENT CK_RUN_CASE=${name})
  endforeach()
endfunction()
