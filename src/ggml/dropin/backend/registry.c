/* The lists of families and devices that a program chooses from. */
#include "ggml/dropin/backend/backend.h"

#include <string.h>
#include <strings.h>

typedef WEFT_ARRAY(void *) list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static list families, devices;

static size_t place_in(const list *all, const void *item)
{
    size_t place = 0;
    while (place < all->count && all->items[place] != item) place++;
    return place;
}

static bool add(list *all, void *item)
{
    weft_error error;
    pthread_mutex_lock(&lock);
    weft_status status = item && place_in(all, item) == all->count ? WEFT_APPEND(*all, item, &error) : WEFT_OK;
    pthread_mutex_unlock(&lock);
    return weft_ggml_report("the registry", status, &error) == GGML_STATUS_SUCCESS;
}

static void drop(list *all, const void *item)
{
    pthread_mutex_lock(&lock);
    size_t place = place_in(all, item);
    if (place < all->count)
        memmove(all->items + place, all->items + place + 1, (--all->count - place) * sizeof *all->items);
    pthread_mutex_unlock(&lock);
}

static bool add_family(ggml_backend_reg_t family)
{
    bool is_added = add(&families, family);
    for (size_t i = 0; is_added && family && i < ggml_backend_reg_dev_count(family); i++)
        is_added = add(&devices, ggml_backend_reg_dev_get(family, i));
    return is_added;
}

/* Programs look for the family of workers by name, before it has any. */
static bool add_own_families(void)
{
    for (weft_ggml_driver driver = 0; driver < WEFT_GGML_DRIVERS; driver++) {
        ggml_backend_reg_t family = weft_ggml_family_of(driver);
        if ((driver == WEFT_GGML_RPC || ggml_backend_reg_dev_count(family)) && !add_family(family)) return false;
    }
    return true;
}

/* After a lack of memory, the next call goes on where this one stopped. */
void ggml_backend_load_all(void)
{
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    static bool has_started;
    pthread_mutex_lock(&starting);
    has_started = has_started || add_own_families();
    pthread_mutex_unlock(&starting);
}

void ggml_backend_load_all_from_path(const char *folder)
{
    (void)folder;
    ggml_backend_load_all();
}

ggml_backend_reg_t ggml_backend_load(const char *path)
{
    weft_ggml_log(GGML_LOG_LEVEL_ERROR,
                  "%s is not loaded: this ggml runs on weft's drivers, and not on ggml's backends", path);
    return NULL;
}

void ggml_backend_register(ggml_backend_reg_t family)
{
    ggml_backend_load_all();
    add_family(family);
}

void ggml_backend_device_register(ggml_backend_dev_t device)
{
    ggml_backend_load_all();
    add(&devices, device);
}

void ggml_backend_unload(ggml_backend_reg_t family)
{
    ggml_backend_load_all();
    drop(&families, family);
    for (size_t i = 0; family && i < ggml_backend_reg_dev_count(family); i++)
        drop(&devices, ggml_backend_reg_dev_get(family, i));
}

static size_t count_of(const list *all)
{
    ggml_backend_load_all();
    pthread_mutex_lock(&lock);
    size_t count = all->count;
    pthread_mutex_unlock(&lock);
    return count;
}

static void *item_of(const list *all, size_t index)
{
    ggml_backend_load_all();
    pthread_mutex_lock(&lock);
    void *item = index < all->count ? all->items[index] : NULL;
    pthread_mutex_unlock(&lock);
    return item;
}

size_t ggml_backend_reg_count(void)
{
    return count_of(&families);
}

ggml_backend_reg_t ggml_backend_reg_get(size_t index)
{
    return item_of(&families, index);
}

ggml_backend_reg_t ggml_backend_reg_by_name(const char *name)
{
    for (size_t i = 0;; i++) {
        ggml_backend_reg_t family = ggml_backend_reg_get(i);
        if (!family || strcasecmp(ggml_backend_reg_name(family), name) == 0) return family;
    }
}

size_t ggml_backend_dev_count(void)
{
    return count_of(&devices);
}

ggml_backend_dev_t ggml_backend_dev_get(size_t index)
{
    return item_of(&devices, index);
}

ggml_backend_dev_t ggml_backend_dev_by_name(const char *name)
{
    for (size_t i = 0;; i++) {
        ggml_backend_dev_t device = ggml_backend_dev_get(i);
        if (!device || strcasecmp(ggml_backend_dev_name(device), name) == 0) return device;
    }
}

ggml_backend_dev_t ggml_backend_dev_by_type(enum ggml_backend_dev_type type)
{
    for (size_t i = 0;; i++) {
        ggml_backend_dev_t device = ggml_backend_dev_get(i);
        if (!device || ggml_backend_dev_type(device) == type) return device;
    }
}

ggml_backend_t ggml_backend_init_by_name(const char *name, const char *settings)
{
    return ggml_backend_dev_init(ggml_backend_dev_by_name(name), settings);
}

ggml_backend_t ggml_backend_init_by_type(enum ggml_backend_dev_type type, const char *settings)
{
    return ggml_backend_dev_init(ggml_backend_dev_by_type(type), settings);
}

ggml_backend_t ggml_backend_init_best(void)
{
    ggml_backend_dev_t gpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU);
    return ggml_backend_dev_init(gpu ? gpu : &weft_ggml_cpu()->face, NULL);
}
