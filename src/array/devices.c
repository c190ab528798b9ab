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
lz_device *lz_default_device(void)
{
    static _Thread_local struct {
        lz_device *device;
        uint64_t changes;
    } last;
    uint64_t changes = lz_option_changes;
    if (last.device && last.changes == changes && !last.device->forked)
        return last.device;
    lz_profile_program();
    lz_enter(__func__);
    lz_device *device = lz_start_default_device();
    last.device = device;
    last.changes = changes;
    return lz_leave_pointer(device);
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
