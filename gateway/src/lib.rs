//! The only way to a model and the only source of permits.
