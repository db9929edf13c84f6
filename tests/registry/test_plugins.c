/* Where plugins are found, and what is said of those that are skipped, in fresh processes. */
#include "shell.h"

#include "base/memory.h"

#include <stdio.h>
#include <unistd.h>

/* `path` is read by the shell, in the scratch folder. */
static const printed *list_devices(const char *path)
{
    return shell("WEFT_PLUGIN_PATH=\"%s\" '" WEFT_PROGRAM "' devices", path);
}

static void assert_before(const char *text, const char *first, const char *second)
{
    ASSERT_HAS(text, first);
    ASSERT_HAS(strstr(text, first), second);
}

TEST(plugins_come_in_the_order_of_the_path_and_then_of_their_names)
{
    install_plugin("first folder", "zeta");
    install_plugin("second", "beta");
    install_plugin("second", "alpha");
    const printed *said = list_devices("$PWD/first folder:$PWD/second/");
    assert_before(said->output, "\ncpu ", "\nzeta:0 ");
    assert_before(said->output, "\nzeta:1 ", "\nalpha:0 ");
    assert_before(said->output, "\nalpha:1 ", "\nbeta:0 ");
    ASSERT_HAS(said->output, "20.0 GiB   24.0 GiB  a fake card\n");
    ASSERT_LACKS(said->errors, scratch_path(""));

    said = shell("WEFT_PLUGIN_PATH=\"$PWD/second\" '" WEFT_PROGRAM "' devices --json");
    ASSERT_HAS(said->output, "\"memory_free\": 21474836480, \"memory_total\": 25769803776, \"automatic\": true");
}

TEST(an_entry_may_name_one_file)
{
    install_plugin("pair", "chosen");
    install_plugin("pair", "other");
    ASSERT_HAS(list_devices("$PWD/pair/libweft-driver-chosen.so")->output, "chosen:0");
    assert_int_equal(plugin_loads("pair", "other"), 0);
}

TEST(the_working_directory_is_never_searched)
{
    install_plugin(".", "here");
    install_plugin("below", "there");
    const char *paths[] = {"", ":", ".", "./", "below", "./below", "libweft-driver-here.so", "/nowhere:", "::/nowhere"};
    for (size_t i = 0; i < WEFT_COUNT(paths); i++) ASSERT_LACKS(list_devices(paths[i])->output, "here:0");
    shell("unset WEFT_PLUGIN_PATH; '" WEFT_PROGRAM "' devices");
    assert_int_equal(plugin_loads(".", "here") + plugin_loads("below", "there"), 0);
}

TEST(a_useless_entry_is_explained_and_the_next_is_still_searched)
{
    install_plugin("good", "sound");
    scratch_folder("bare");
    const printed *said = list_devices(":plugins:$PWD/absent:$PWD/bare:/$(printf %5000s | tr ' ' x):$PWD/good");
    ASSERT_HAS(said->errors, "weft: skipped WEFT_PLUGIN_PATH: an empty entry");
    ASSERT_HAS(said->errors, "'plugins' is not an absolute path");
    ASSERT_HAS(said->errors, "/absent': No such file or directory");
    ASSERT_HAS(said->errors, "/bare' holds no file named libweft-driver-NAME.so");
    ASSERT_HAS(said->errors, "an entry is longer than");
    ASSERT_HAS(said->output, "sound:1");
    ASSERT_LACKS(list_devices("")->errors, "WEFT_PLUGIN_PATH");

    said = list_devices("$(printf %500s | tr ' ' :)$PWD/good");
    ASSERT_HAS(said->errors, "more were skipped than can be listed");
    ASSERT_HAS(said->output, "sound:1");
}

TEST(plugins_beside_a_moved_library_are_found_after_those_of_the_path)
{
    install_plugin("moved/lib", "beside");
    install_plugin("named", "ahead");
    shell("cp -P '" WEFT_BUILD_DIR "'/lib/libweft.so* moved/lib");
    const printed *said =
        shell("LD_LIBRARY_PATH=\"$PWD/moved/lib\" WEFT_PLUGIN_PATH=\"$PWD/named\" '" WEFT_PROGRAM "' devices");
    assert_before(said->output, "ahead:0", "beside:0");

    /* The library's relative path leads somewhere else once the program has changed its folder. */
    install_plugin("away/moved/lib", "decoy");
    shell("cp -P moved/lib/libweft.so* away/moved/lib");
    ASSERT_HAS(shell("LD_LIBRARY_PATH=moved/lib " EMULATOR " '" FIXTURES "/wanderer' away")->output, "beside:0");
    assert_int_equal(plugin_loads("away/moved/lib", "decoy"), 0);
}

typedef struct fault {
    const char *name;
    const char *reason;
} fault;

/* Each is named with its reason, and keeps neither the CPU nor a later plugin from being listed. */
static void assert_skipped(const char *folder, const fault *faults, size_t count)
{
    char text[256];
    install_plugin(folder, "zz");
    snprintf(text, sizeof text, "$PWD/%s", folder);
    const printed *said = list_devices(text);
    assert_before(said->output, "\ncpu ", "\nzz:0 ");
    for (size_t i = 0; i < count; i++) {
        snprintf(text, sizeof text, "/%s/libweft-driver-%s.so: %s", folder, faults[i].name, faults[i].reason);
        ASSERT_HAS(said->errors, text);
        snprintf(text, sizeof text, "\n%s:", faults[i].name);
        ASSERT_LACKS(said->output, text);
    }
}

TEST(a_faulty_plugin_is_skipped_with_its_reason)
{
    static const fault faults[] = {
        {"new", "is too new: it was built for driver ABI 2, and this weft has 1"},
        {"old", "is too old"},
        {"null", "the driver is NULL"},
        {"sizeless", "the driver must begin with its size"},
        {"closed", "the driver lacks the call 'open'"},
        {"callless", "the driver's table of calls is NULL"},
        {"idle", "the driver lacks the call 'launch'"},
        {"short", "the driver lacks the call 'discard'"},
        {"Loud", "a driver's name is 1 to 31 of"},
        {"cpu", "there is already a driver named 'cpu'"},
        {"dry", "libcard.so.1 is not installed"},
        {"mute", "the driver gave no reason"},
        {"flaky", "device 1: it fell off the bus"},
        {"endless", "it lists more than 64 devices"},
        {"odd", "the device's alignment, 48, is not a power of two"},
        {"unaligned", "the device's alignment, 0,"},
        {"vast", "the device's alignment, 1099511627776,"},
        {"alien", "the device's kind, 9, is unknown"},
        {"tiny", "the device's largest buffer is 0 bytes"},
        {"impostor", "device 0: its name, 'cpu', is neither 'impostor' nor"},
        {"twins", "device 1: its name, 'twins:0', is also device 0's"},
        {"comma", "device 0: its name, 'comma:a,b', must be ASCII without"},
    };
    for (size_t i = 0; i < WEFT_COUNT(faults); i++) install_plugin("faulty", faults[i].name);
    assert_skipped("faulty", faults, WEFT_COUNT(faults));
}

TEST(a_file_that_cannot_be_loaded_is_skipped_with_its_reason)
{
    static const fault faults[] = {
        {"empty", "cannot be loaded"},
        {"text", "cannot be loaded"},
        {"half", "is cut short"},
        {"stub", "is cut short"},
        {"pipe", "is not a regular file"},
        {"folder", "is not a regular file"},
        {"link", "cannot be read: No such file"},
        {"plain", "does not export weft_plugin_driver"}, /* the runtime itself, so it must sort after "needy" */
        {"needy", "cannot be loaded: libfake-runtime.so"},
        {"two\\x0alines", "cannot be loaded"},
    };
    shell("mkdir broken && cd broken && from='" FIXTURES "' && to=libweft-driver &&"
          ": >$to-empty.so && seq 100 >$to-text.so && : >\"$to-two\nlines.so\" &&"
          "head -c 4096 \"$from/libfake-plugin.so\" >$to-half.so && head -c 100 $to-half.so >$to-stub.so &&"
          "mkfifo $to-pipe.so && mkdir $to-folder.so && ln -s gone $to-link.so &&"
          "cp \"$from/libfake-runtime.so\" $to-plain.so && cp \"$from/libneedy-plugin.so\" $to-needy.so");
    assert_skipped("broken", faults, WEFT_COUNT(faults));
}

TEST(of_two_drivers_with_one_name_the_first_is_used)
{
    install_plugin("one", "same");
    install_plugin("two", "same");
    const printed *said = list_devices("$PWD/one:$PWD/two");
    assert_before(said->errors, "/two/libweft-driver-same.so: there is already a driver named 'same', from ", "/one/");
    ASSERT_LACKS(strstr(said->output, "same:1"), "same:0");

    shell("ln -s one alias");
    said = list_devices("$PWD/one:$PWD/one:$PWD/alias");
    ASSERT_LACKS(said->errors, "same");
    ASSERT_LACKS(strstr(said->output, "same:1"), "same:0");
}

TEST(tables_from_other_versions_of_one_abi_are_accepted)
{
    install_plugin("versions", "earlier");
    install_plugin("versions", "later");
    assert_before(list_devices("$PWD/versions")->output, "earlier:1", "later:1");
}

TEST(a_plugin_may_use_the_registry_while_it_is_being_loaded)
{
    install_plugin("inward", "nosy");
    install_plugin("inward", "plain");
    assert_before(list_devices("$PWD/inward")->output, "nosy:1", "plain:1");
}

TEST(a_setuid_program_that_holds_weft_does_not_look_beside_its_own_name)
{
    if (geteuid() != 0 || WEFT_EMULATED) SKIP("only root can give a program away, and an emulator ignores setuid");
    ASSERT_HAS(shell("mkdir static && cp '" FIXTURES "/insider' static && static/insider")->output, "/static'");
    const printed *said = shell("chown 65534 static/insider && chmod u+s static/insider && static/insider");
    if (strstr(said->output, "plain")) SKIP("the scratch folder's file system ignores setuid");
    assert_string_equal(said->output, "setuid ''\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plugins_come_in_the_order_of_the_path_and_then_of_their_names),
        cmocka_unit_test(an_entry_may_name_one_file),
        cmocka_unit_test(the_working_directory_is_never_searched),
        cmocka_unit_test(a_useless_entry_is_explained_and_the_next_is_still_searched),
        cmocka_unit_test(plugins_beside_a_moved_library_are_found_after_those_of_the_path),
        cmocka_unit_test(a_setuid_program_that_holds_weft_does_not_look_beside_its_own_name),
        cmocka_unit_test(a_faulty_plugin_is_skipped_with_its_reason),
        cmocka_unit_test(a_file_that_cannot_be_loaded_is_skipped_with_its_reason),
        cmocka_unit_test(of_two_drivers_with_one_name_the_first_is_used),
        cmocka_unit_test(tables_from_other_versions_of_one_abi_are_accepted),
        cmocka_unit_test(a_plugin_may_use_the_registry_while_it_is_being_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
