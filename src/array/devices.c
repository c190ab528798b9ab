/* Choosing a device. The first use of one is when a whole program's profile begins. */
#include "base/error.h"
#include "base/options.h"
#include "exec/startup.h"
#include "inspect/profile/whole_program.h"
#include "lazulite/embedding.h"

lz_device *lz_device_get(const char *name)
{
    lz_profile_program();
    lz_enter(__func__);
    return lz_leave_pointer(lz_start_named_device(name));
}

/* Every new array asks, so each thread keeps its last answer. */
static _Thread_local struct {
    lz_device *device;
    uint64_t changes;
} last;

LZ_COLD static lz_device *find_default_device(void)
{
    last.changes = lz_option_changes;
    lz_profile_program();
    lz_enter("lz_default_device");
    return lz_leave_pointer(last.device = lz_start_default_device());
}

lz_device *lz_default_device(void)
{
    bool is_known = last.device && last.changes == lz_option_changes && !last.device->forked;
    return is_known ? last.device : find_default_device();
}

lz_status lz_resume_after_fork(void)
{
    lz_enter(__func__);
    return lz_leave_status(lz_restart_forked_devices());
}

int lz_device_count(void)
{
    lz_profile_program();
    int count = 0;
    for (int i = 0; i < LZ_BACKEND_COUNT; i++)
        count += lz_backend_devices(i, NULL);
    return count;
}

lz_device *lz_device_at(int position)
{
    lz_profile_program();
    lz_enter(__func__);
    for (int i = 0, number = position; i < LZ_BACKEND_COUNT && number >= 0; i++) {
        if (number < lz_backend_devices(i, NULL))
            return lz_leave_pointer(lz_start_device(i, number));
        number -= lz_backend_devices(i, NULL);
    }
    lz_fail(LZ_ERROR_DEVICE, "there is no device at position %d of %d", position,
            lz_device_count());
    return lz_leave_pointer(NULL);
}
