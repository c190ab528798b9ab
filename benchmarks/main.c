/* The benchmark's command line. */
#include "bench.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: lazulite-bench [OPTION...] [WORKLOAD...]\n"
    "Runs each workload fused, interpreted and unfused, checks its values, and times a step.\n"
    "  --device NAME   cuda, opencl, cpu or cuda:1, rather than the default device\n"
    "  --shrink N      divide the large sizes by N (1 on a GPU, else 16)\n"
    "  --json          print JSON rather than a table\n"
    "  --check         check the values and count, but time nothing\n"
    "  --list-devices  print the names of the devices\n";

typedef struct request {
    const char *device;
    int64_t shrink; /* 0 leaves it to the device */
    bool json, check_only, list_devices;
} request;

static bool parse_arguments(int argc, char **argv, request *wanted)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"shrink", required_argument, NULL, 's'},
        {"json", no_argument, NULL, 'j'},         {"check", no_argument, NULL, 'c'},
        {"list-devices", no_argument, NULL, 'l'}, {NULL, 0, NULL, 0},
    };
    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        char *end = "";
        if (letter == 'd')
            wanted->device = optarg;
        if (letter == 's')
            wanted->shrink = strtoll(optarg, &end, 10);
        wanted->json |= letter == 'j';
        wanted->check_only |= letter == 'c';
        wanted->list_devices |= letter == 'l';
        if (letter == '?' || *end || (letter == 's' && wanted->shrink < 1))
            return false;
    }
    for (int i = optind; i < argc; i++) {
        if (!find_workload(argv[i])) {
            fprintf(stderr, "there is no workload \"%s\"\n", argv[i]);
            return false;
        }
    }
    return true;
}

static void print_usage(void)
{
    fprintf(stderr, "%sWorkloads:", usage);
    for (int i = 0; i < workload_count; i++)
        fprintf(stderr, " %s", workloads[i].name);
    fputc('\n', stderr);
}

/* With no names it runs them all. A workload that fails does not stop the others. */
static bool run(const request *wanted, int name_count, char *const *names)
{
    lz_device *device = wanted->device ? lz_device_get(wanted->device) : lz_default_device();
    if (!device) {
        fprintf(stderr, "%s\n", lz_error_message());
        return false;
    }
    int64_t shrink = wanted->shrink;
    if (shrink == 0)
        shrink = lz_device_is_gpu(device) ? 1 : CPU_SHRINK;

    bool all_right = true;
    report_begin(device, shrink, wanted->json);
    for (int i = 0; i < (name_count ? name_count : workload_count); i++) {
        const workload *work = name_count ? find_workload(names[i]) : &workloads[i];
        result measured;
        all_right &= measure_workload(work, device, shrink, !wanted->check_only, &measured);
        if (measured.bytes)
            report_result(&measured);
    }
    report_end();
    return all_right;
}

int main(int argc, char **argv)
{
    /* Unless asked otherwise, the tiny workloads measure the device too. */
    setenv("LAZULITE_SMALL_WORK", "device", 0);
    request wanted = {0};
    if (!parse_arguments(argc, argv, &wanted)) {
        print_usage();
        return 2;
    }
    if (!wanted.list_devices)
        return run(&wanted, argc - optind, argv + optind) ? EXIT_SUCCESS : EXIT_FAILURE;
    for (int i = 0; i < lz_device_count(); i++) {
        const char *name = lz_device_name(lz_device_at(i));
        if (!name) {
            fprintf(stderr, "%s\n", lz_error_message());
            return EXIT_FAILURE;
        }
        puts(name);
    }
    return EXIT_SUCCESS;
}
