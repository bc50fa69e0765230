/* Installed, and with nothing else of this project in reach, it does its main job for an ordinary user. */
#include "support/daemon.h"

#include <unistd.h>

#define BUILD_TREE "'" BIN_DIR "/..'"

static const char *as_ordinary_user(void)
{
    const bool can_change = geteuid() == 0 && attempt("setpriv --reuid=65534 true").status == 0;
    return can_change ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : "";
}

static void use_installed(const char *prefix)
{
    write_text("home/a.cpp", "#include <utility>\nint a() { return 1; }\n");
    write_text("home/try",
               "set -e; trap 'buildtally stop' EXIT; ((EUID != 0)); mkdir build; buildtally watch build\n"
               "clang++-19 -ftime-trace -c a.cpp -o build/a.o; buildtally headers\n"
               "mkdir steps; buildtally run -- env BUILDTALLY_STEPS=$PWD/steps clang++-19 -c a.cpp; ls "
               "steps/*.json\n"
               "ls .local/state/buildtally; man buildtally\n");
    shell("chmod a+x . .. && chmod -R a+rX '%s' && chmod -R a+rwX home", prefix);
    const char *out =
        shell("prefix=$PWD/'%s'; cd home && %s env -i HOME=$PWD PATH=\"$prefix/bin:/usr/bin:/bin\" "
              "bash try",
              prefix, as_ordinary_user());
    ck_assert_contains(out, "/utility");
    ck_assert_contains(out, "daemon.log");
    ck_assert_contains(out, "BUILDTALLY(1)");
    ck_assert_str_eq(shell("'%s/bin/buildtally' --version", prefix), "buildtally " BUILDTALLY_VERSION);
    ck_assert_int_eq(attempt("grep -rlF -e '" SOURCE_DIR "/' -e '" BIN_DIR "' '%s/bin'", prefix).status, 1);
}

/* The package of each library that the programs link. */
static void assert_depends_are_complete(void)
{
    const char *depends = shell("dpkg-deb --field *.deb Depends");
    char *rest = arena_string(
        &scratch, shell("for library in $(objdump -p root/usr/bin/* | sed -n 's/ *NEEDED *//p'); "
                        "do dpkg-query --search \"*/$(cc -print-multiarch)/$library\" | cut -d: -f1; done"));
    ck_assert_contains(rest, "libsqlite3-0");
    for (const char *package = NULL; (package = text_next_line(&rest));)
        ck_assert_contains(depends, package);
}

START_TEST(the_systemd_unit_is_valid)
{
    if (attempt("command -v systemd-analyze").status != 0) {
        test_skip("there is no systemd-analyze");
        return;
    }
    shell("mkdir run && sed 's|@bindir@|" BIN_DIR "|' '" SOURCE_DIR
          "/packaging/buildtally.service.in' >a.service");
    ck_assert_str_eq(
        shell("XDG_RUNTIME_DIR=$PWD/run systemd-analyze --user --man=no verify ./a.service 2>&1"), "");
}
END_TEST

START_TEST(the_debian_package_works)
{
    if (daemon_is_sanitized(daemon_pid())) {
        test_skip("a sanitized build is not packaged");
        return;
    }
    shell("cpack --config " BUILD_TREE "/CPackConfig.cmake -B . && rm -r _CPack_Packages");
    shell("mkdir -p root/var/lib/dpkg && PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --log=/dev/null "
          "--force-not-root,depends --install *.deb");
    shell("cd root/usr/share && ls bash-completion/completions/buildtally zsh/vendor-completions/_buildtally "
          "fish/vendor_completions.d/buildtally.fish doc/buildtally/copyright");
    ck_assert_str_eq(
        shell("dpkg-deb --contents *.deb | cut -c 1-20 | sort -u"),
        "-rw-r--r-- root/root\n-rwxr-xr-x root/root\ndrwxr-xr-x root/root\nlrwxrwxrwx root/root");
    shell("cd root/usr/share/doc/buildtally && for page in *.md docs/*.md; do "
          "grep -oP '\\]\\(\\K[^:#)]+(?=[#)])' $page | (cd $(dirname $page) && xargs -r ls) || exit; done");
    assert_depends_are_complete();
    ck_assert_contains(read_text("root/usr/share/systemd/user/buildtally.service"),
                       "ExecStart=\"/usr/bin/buildtallyd\" --foreground");
    use_installed("root/usr");
}
END_TEST

START_TEST(an_install_from_a_clone_outlives_the_clone)
{
    if (!scaled(false, true) || daemon_is_sanitized(daemon_pid())) {
        test_skip("it builds all again; scripts/stress runs it");
        return;
    }
    write_text("gitconfig", "[safe]\ndirectory = *\n");
    shell("GIT_CONFIG_GLOBAL=$PWD/gitconfig git clone 'file://" SOURCE_DIR "' clone && cd clone && "
          "cmake -B build -DBUILD_TESTING=OFF && cmake --build build -j2 && "
          "cmake --install build --prefix '../my prefix' && cd .. && rm -rf clone");
    use_installed("my prefix");
}
END_TEST

SUITE("packages", the_debian_package_works, the_systemd_unit_is_valid,
      an_install_from_a_clone_outlives_the_clone)
