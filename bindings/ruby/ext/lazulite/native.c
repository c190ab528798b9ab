/* The extension's entry point. */
#include "native.h"

VALUE lz_rb_module, lz_rb_core, lz_rb_narray_class;

RUBY_FUNC_EXPORTED void Init_native(void);

void Init_native(void)
{
    rb_ext_ractor_safe(true);
    lz_rb_module = rb_define_module("Lazulite");
    lz_rb_core = rb_define_module_under(lz_rb_module, "Core");
    lz_rb_narray_class = rb_define_class_under(lz_rb_module, "NArray", rb_cObject);

    lz_rb_init_errors();
    lz_rb_init_narray();
    lz_rb_init_types();
    lz_rb_init_axes();
    lz_rb_init_casting();
    lz_rb_init_checks();
    lz_rb_init_collector();
    lz_rb_init_creation();
    lz_rb_init_cumo();
    lz_rb_init_elements();
    lz_rb_init_elementwise();
    lz_rb_init_factorisations();
    lz_rb_init_fft();
    lz_rb_init_indexing();
    lz_rb_init_indices();
    lz_rb_init_iteration();
    lz_rb_init_linalg();
    lz_rb_init_manipulation();
    lz_rb_init_memory_view();
    lz_rb_init_norms();
    lz_rb_init_npy();
    lz_rb_init_profile();
    lz_rb_init_random();
    lz_rb_init_reduction();
    lz_rb_init_runtime();
    lz_rb_init_selection();
    lz_rb_init_sequences();
    lz_rb_init_subscripts();
    lz_rb_init_transfer();
    lz_rb_init_views();
}
