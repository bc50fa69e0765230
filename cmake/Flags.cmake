add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
  -Wformat=2 -Wundef -Wvla -Wno-overlength-strings "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
# Enums are small and never negative here, and compilers disagree about their signedness.
add_compile_options(-Wno-sign-conversion)
# Assertions stay on in every build type: a crash is better than a wrong history.
add_compile_options(-UNDEBUG)

if(BUILDTALLY_WERROR)
  add_compile_options(-Werror)
endif()

if(BUILDTALLY_SANITIZE)
  add_compile_options(-fsanitize=${BUILDTALLY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${BUILDTALLY_SANITIZE})
endif()
