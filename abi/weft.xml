<abi-corpus version="2.1">
<elf-function-symbols>
<elf-symbol name="macro_WEFT_ALL_LAYERS" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_DRIVER_ABI" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_FILE_LAYOUT" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_NO_LAYERS" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_NO_OFFLOAD" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_NO_TOKEN" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_PACK_ROWS" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="macro_WEFT_WORKER_PORT" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_address" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_allocator" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_archive_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_archive_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_arguments" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_attention_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_attributes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_binary_function" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_binding" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_ceilings" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_chat_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_context_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_context_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_convert_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_decode_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_device_calls" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_device_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_device_kind" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_device_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_dim" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_driver" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_driver_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_embed_pooling" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_embedder_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_embedder_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_encode_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_error" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_event" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_event_kind" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_export_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_expression" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_expression_kind" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_filter" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_generate_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_generation" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_entry" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_metadata" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_presence" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_string" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_type" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_gguf_value" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_group_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_hardware_identity" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_hub_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_launch" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_log_level" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_memory_kind" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_memory_limit" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_memory_use" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_message" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_mix" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_model_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_model_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_named_binding" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_named_value" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_node_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_op" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_operand" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_override" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_padding" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_parcel" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_passage" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_placement" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_placer_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_plan_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_pooling" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_port" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_progress" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_quantize_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_quantize_result" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_reduction" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_remote_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_remote_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_render_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_reply" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_role" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_rope_pairing" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_safetensors_entry" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_safetensors_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_sampler_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_save_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_segment" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_session_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_shape" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_share" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_skipped_tensor" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_span" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_stage" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_status" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_step" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_stop" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_support" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_symbol_range" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_tensor" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_tensors" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_tokenizer_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_tracer" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_transport" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_type" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_type_info" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_type_kind" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_unary_function" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_value" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_weight_piece" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_weight_reader" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_window" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_window_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="type_weft_worker_options" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_add" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_after" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_all_gather" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_all_reduce" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_allocate" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_arange" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_archive_close" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_archive_complete" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_archive_describe" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_archive_open" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_archive_open_memory" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_archive_save" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_argmax" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_arguments_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_attention" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_begin_layer" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_binary" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_broadcast" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_bytes" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_copy" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_fill" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_import" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_read" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_release" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_retain" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_buffer_write" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_cancel" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_cast" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_clear" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_encode" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_family" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_messages" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_render" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_say" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_template_family" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_template_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_chat_template_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_check_mapped_files" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_check_piece" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_clamp" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_concat" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_context_cancel" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_context_decode" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_context_describe" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_context_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_context_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_context_plan" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_convolve" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_convolve_transposed" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_cpu_count" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_decoder_finish" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_decoder_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_decoder_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_decoder_push" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_dequantize" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_describe_node" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_automatic" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_count" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_describe" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_driver" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_find" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_kind_name" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_open" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_query" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_release" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_device_retain" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_dim_add" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_dim_div" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_dim_mul" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_dim_sub" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_div" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_driver_count" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_driver_describe" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_driver_find" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_driver_register" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_driver_rescan" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_embed" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_embedder_describe" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_embedder_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_embedder_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_evaluate" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_expert_linear" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_fail" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_full" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gather" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gather_rows" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gelu" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_generate" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_close" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_describe" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_find" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_find_tensor" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_float_at" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_get_flag" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_get_float" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_get_integer" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_get_numbers" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_get_string" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_get_strings" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_integer_at" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_nearest_type" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_open" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_open_header" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_open_memory" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_open_shards" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_quantize" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_read_tensor" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_tensor_type_name" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_tensors" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_type_name" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_write" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_writer_append" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_writer_finish" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_writer_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_gguf_writer_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_decode" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_encode" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_excerpt" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_expect" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_find" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_named" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_node" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_status" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_graph_symbol" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_agree" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_all_gather" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_all_reduce" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_broadcast" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_describe" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_norm" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_open_mpi" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_release" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_group_retain" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_hub_is_name" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_hub_resolve" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_input" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_is_archive" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_key_generate" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_label" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_layer_norm" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_linear" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_log" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_mapped_path" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_matmul" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_measure_ceilings" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_mix_at" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_mix_find" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_check_output" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_convert" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_describe" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_export" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_open" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_plan" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_model_tokenizer" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_mul" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_close" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_is_rounded" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_open" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_open_memory" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_tensor" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_write" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_writer_append" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_writer_finish" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_writer_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_npy_writer_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_op_name" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_output" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_pad" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_patches" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_permute" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_placer_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_placer_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_placer_plan" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_placer_report_unused" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_device" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_find_port" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_layer_device" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_memory" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_offload_rows" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_port" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plan_stage" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_plugin_driver" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_pool_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_pool_release" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_pool_retain" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_pool_threads" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_pool_windows" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_quantize" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_quantize_weighted" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_rearrange" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_reduce" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_relu" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_remote_connect" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_remote_describe" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_remote_find" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_reshape" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_resize" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_rms_norm" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_rope" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_run" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_safetensors_close" version="libweft_safetensors.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_safetensors_describe" version="libweft_safetensors.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_safetensors_find" version="libweft_safetensors.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_safetensors_open" version="libweft_safetensors.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_safetensors_open_memory" version="libweft_safetensors.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_safetensors_read_tensor" version="libweft_safetensors.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sampler_accept" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sampler_fill_defaults" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sampler_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sampler_new" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sampler_pick" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sampler_reset" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_scale" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_scatter_rows" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_segment_decode" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_segment_encode" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_segment_supports" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_select" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sequence_fork" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sequence_restore" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sequence_room" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sequence_save" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sequence_tokens" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sequence_trim" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_bind" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_binding" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_clear" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_copy" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_open" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_read" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_set_symbol" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_session_write" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_set_allocator" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_set_log" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_shape_of" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_shape_sizes" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_shape_text" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_share_of" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_silu" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_size_of" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_slice" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_softmax" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_state" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_sub" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_submit" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_symbol" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tap" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tensor_bytes" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_token_bytes" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_token_is_end" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tokenizer_decode" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tokenizer_describe" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tokenizer_encode" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tokenizer_free" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tokenizer_from_gguf" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_tokenizer_open" version="libweft_llm.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_top_k" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_transpose" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_type_at" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_type_describe" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_type_find" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_type_of" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_unary" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_validator_check" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_validator_free" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_validator_new" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_version" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_view" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_wait" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_weight" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_worker_endpoint" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_worker_free" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_worker_start" version="libweft_remote.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
<elf-symbol name="weft_write" version="libweft.so.0.WEFT_0" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
</elf-function-symbols>
<abi-instr address-size="64" path="stub.c" language="LANG_C11">
<type-decl name="bool" size-in-bits="8" id="c894953d" />
<type-decl name="char" size-in-bits="8" id="a84c031d" />
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="8160" id="b54257c4">
<subrange length="1020" type-id="f0981eeb" id="c5fb4c9c" />
</array-type-def>
<type-decl name="double" size-in-bits="64" id="a0eb0f08" />
<enum-decl name="macro_WEFT_ALL_LAYERS" id="c69156be">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_ALL_LAYERS" value="2147483647" />
</enum-decl>
<enum-decl name="macro_WEFT_DRIVER_ABI" id="b7f14967">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_DRIVER_ABI" value="1" />
</enum-decl>
<enum-decl name="macro_WEFT_FILE_LAYOUT" id="3a2216d9">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_FILE_LAYOUT" value="0" />
</enum-decl>
<enum-decl name="macro_WEFT_NO_LAYERS" id="0b23a66a">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_NO_LAYERS" value="-1" />
</enum-decl>
<enum-decl name="macro_WEFT_NO_OFFLOAD" id="648eabf1">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_NO_OFFLOAD" value="-1" />
</enum-decl>
<enum-decl name="macro_WEFT_NO_TOKEN" id="019c99bd">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_NO_TOKEN" value="-1" />
</enum-decl>
<enum-decl name="macro_WEFT_PACK_ROWS" id="d8a8ee07">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_PACK_ROWS" value="64" />
</enum-decl>
<enum-decl name="macro_WEFT_WORKER_PORT" id="b15f8324">
<underlying-type type-id="9cac1fee" />
<enumerator name="value_WEFT_WORKER_PORT" value="50052" />
</enum-decl>
<enum-decl name="weft_binary_function" id="3b41a3cf">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_ADD" value="0" />
<enumerator name="WEFT_SUB" value="1" />
<enumerator name="WEFT_MUL" value="2" />
<enumerator name="WEFT_DIV" value="3" />
<enumerator name="WEFT_POW" value="4" />
<enumerator name="WEFT_MINIMUM" value="5" />
<enumerator name="WEFT_MAXIMUM" value="6" />
<enumerator name="WEFT_EQUAL" value="7" />
<enumerator name="WEFT_LESS" value="8" />
<enumerator name="WEFT_LESS_EQUAL" value="9" />
</enum-decl>
<enum-decl name="weft_device_kind" id="cbe4e898">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_DEVICE_CPU" value="0" />
<enumerator name="WEFT_DEVICE_GPU" value="1" />
<enumerator name="WEFT_DEVICE_ACCELERATOR" value="2" />
<enumerator name="WEFT_DEVICE_REMOTE" value="3" />
</enum-decl>
<enum-decl name="weft_embed_pooling" id="a61fd63d">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_EMBED_AS_MODEL" value="0" />
<enumerator name="WEFT_EMBED_MEAN" value="1" />
<enumerator name="WEFT_EMBED_CLS" value="2" />
<enumerator name="WEFT_EMBED_LAST" value="3" />
</enum-decl>
<enum-decl name="weft_event_kind" id="99d3d000">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_EVENT_STEP" value="0" />
<enumerator name="WEFT_EVENT_TRANSFER" value="1" />
<enumerator name="WEFT_EVENT_RUN" value="2" />
</enum-decl>
<enum-decl name="weft_expression_kind" id="350281f4">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_EXPRESSION_SYMBOL" value="0" />
<enumerator name="WEFT_EXPRESSION_QUOTIENT" value="1" />
<enumerator name="WEFT_EXPRESSION_PRODUCT" value="2" />
<enumerator name="WEFT_EXPRESSION_SUM" value="3" />
</enum-decl>
<enum-decl name="weft_filter" id="1f355461">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_NEAREST" value="0" />
<enumerator name="WEFT_BILINEAR" value="1" />
<enumerator name="WEFT_BICUBIC" value="2" />
<enumerator name="WEFT_BILINEAR_CORNERS" value="3" />
<enumerator name="WEFT_BICUBIC_CORNERS" value="4" />
<enumerator name="WEFT_BILINEAR_ANTIALIASED" value="5" />
</enum-decl>
<enum-decl name="weft_gguf_presence" id="4999bfe6">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_GGUF_REQUIRED" value="0" />
<enumerator name="WEFT_GGUF_OPTIONAL" value="1" />
</enum-decl>
<enum-decl name="weft_gguf_type" id="850f2cff">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_GGUF_U8" value="0" />
<enumerator name="WEFT_GGUF_I8" value="1" />
<enumerator name="WEFT_GGUF_U16" value="2" />
<enumerator name="WEFT_GGUF_I16" value="3" />
<enumerator name="WEFT_GGUF_U32" value="4" />
<enumerator name="WEFT_GGUF_I32" value="5" />
<enumerator name="WEFT_GGUF_F32" value="6" />
<enumerator name="WEFT_GGUF_BOOL" value="7" />
<enumerator name="WEFT_GGUF_STRING" value="8" />
<enumerator name="WEFT_GGUF_ARRAY" value="9" />
<enumerator name="WEFT_GGUF_U64" value="10" />
<enumerator name="WEFT_GGUF_I64" value="11" />
<enumerator name="WEFT_GGUF_F64" value="12" />
</enum-decl>
<enum-decl name="weft_log_level" id="ed8f971e">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_LOG_DEBUG" value="0" />
<enumerator name="WEFT_LOG_INFO" value="1" />
<enumerator name="WEFT_LOG_WARNING" value="2" />
</enum-decl>
<enum-decl name="weft_memory_kind" id="bc5b081b">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_MEMORY_GENERAL" value="0" />
<enumerator name="WEFT_MEMORY_WEIGHTS" value="1" />
<enumerator name="WEFT_MEMORY_STATE" value="2" />
<enumerator name="WEFT_MEMORY_SCRATCH" value="3" />
</enum-decl>
<enum-decl name="weft_op" id="e2fe5dd8">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_OP_INPUT" value="0" />
<enumerator name="WEFT_OP_WEIGHT" value="1" />
<enumerator name="WEFT_OP_STATE" value="2" />
<enumerator name="WEFT_OP_VIEW" value="3" />
<enumerator name="WEFT_OP_FILL" value="4" />
<enumerator name="WEFT_OP_ARANGE" value="5" />
<enumerator name="WEFT_OP_COPY" value="6" />
<enumerator name="WEFT_OP_WRITE" value="7" />
<enumerator name="WEFT_OP_SCATTER_ROWS" value="8" />
<enumerator name="WEFT_OP_GATHER_ROWS" value="9" />
<enumerator name="WEFT_OP_GATHER" value="10" />
<enumerator name="WEFT_OP_CONCAT" value="11" />
<enumerator name="WEFT_OP_UNARY" value="12" />
<enumerator name="WEFT_OP_BINARY" value="13" />
<enumerator name="WEFT_OP_SELECT" value="14" />
<enumerator name="WEFT_OP_REDUCE" value="15" />
<enumerator name="WEFT_OP_ARGMAX" value="16" />
<enumerator name="WEFT_OP_TOP_K" value="17" />
<enumerator name="WEFT_OP_SOFTMAX" value="18" />
<enumerator name="WEFT_OP_RMS_NORM" value="19" />
<enumerator name="WEFT_OP_LAYER_NORM" value="20" />
<enumerator name="WEFT_OP_LINEAR" value="21" />
<enumerator name="WEFT_OP_ROPE" value="22" />
<enumerator name="WEFT_OP_ATTENTION" value="23" />
<enumerator name="WEFT_OP_FUSED_LINEAR" value="24" />
<enumerator name="WEFT_OP_EXPERT_LINEAR" value="25" />
<enumerator name="WEFT_OP_ALL_REDUCE" value="26" />
<enumerator name="WEFT_OP_ALL_GATHER" value="27" />
<enumerator name="WEFT_OP_PATCHES" value="28" />
<enumerator name="WEFT_OP_CONVOLVE" value="29" />
<enumerator name="WEFT_OP_POOL" value="30" />
<enumerator name="WEFT_OP_RESIZE" value="31" />
</enum-decl>
<enum-decl name="weft_padding" id="5736b834">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_PAD_ZEROS" value="0" />
<enumerator name="WEFT_PAD_EDGE" value="1" />
<enumerator name="WEFT_PAD_REFLECT" value="2" />
<enumerator name="WEFT_PAD_WRAP" value="3" />
</enum-decl>
<enum-decl name="weft_pooling" id="7c970f93">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_POOL_MAX" value="0" />
<enumerator name="WEFT_POOL_MEAN" value="1" />
<enumerator name="WEFT_POOL_MEAN_INSIDE" value="2" />
</enum-decl>
<enum-decl name="weft_reduction" id="8a333df8">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_SUM" value="0" />
<enumerator name="WEFT_MEAN" value="1" />
<enumerator name="WEFT_MIN" value="2" />
<enumerator name="WEFT_MAX" value="3" />
</enum-decl>
<enum-decl name="weft_role" id="54b18d73">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_ROLE_INPUT" value="0" />
<enumerator name="WEFT_ROLE_WEIGHT" value="1" />
<enumerator name="WEFT_ROLE_STATE" value="2" />
<enumerator name="WEFT_ROLE_OUTPUT" value="3" />
</enum-decl>
<enum-decl name="weft_rope_pairing" id="9fe50824">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_ROPE_ADJACENT" value="0" />
<enumerator name="WEFT_ROPE_HALVES" value="1" />
</enum-decl>
<enum-decl name="weft_status" id="1edac631">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_OK" value="0" />
<enumerator name="WEFT_INVALID" value="1" />
<enumerator name="WEFT_NO_MEMORY" value="2" />
<enumerator name="WEFT_NOT_FOUND" value="3" />
<enumerator name="WEFT_CORRUPT" value="4" />
<enumerator name="WEFT_UNSUPPORTED" value="5" />
<enumerator name="WEFT_IO" value="6" />
<enumerator name="WEFT_DENIED" value="7" />
<enumerator name="WEFT_CANCELLED" value="8" />
<enumerator name="WEFT_DEVICE_LOST" value="9" />
</enum-decl>
<enum-decl name="weft_stop" id="c92e8a5f">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_STOP_END_TOKEN" value="0" />
<enumerator name="WEFT_STOP_LIMIT" value="1" />
<enumerator name="WEFT_STOP_CONTEXT_FULL" value="2" />
<enumerator name="WEFT_STOP_CALLBACK" value="3" />
</enum-decl>
<enum-decl name="weft_type" id="75938edf">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_F32" value="0" />
<enumerator name="WEFT_F16" value="1" />
<enumerator name="WEFT_Q4_0" value="2" />
<enumerator name="WEFT_Q4_1" value="3" />
<enumerator name="WEFT_Q5_0" value="6" />
<enumerator name="WEFT_Q5_1" value="7" />
<enumerator name="WEFT_Q8_0" value="8" />
<enumerator name="WEFT_Q2_K" value="10" />
<enumerator name="WEFT_Q3_K" value="11" />
<enumerator name="WEFT_Q4_K" value="12" />
<enumerator name="WEFT_Q5_K" value="13" />
<enumerator name="WEFT_Q6_K" value="14" />
<enumerator name="WEFT_IQ4_NL" value="20" />
<enumerator name="WEFT_IQ4_XS" value="23" />
<enumerator name="WEFT_I32" value="26" />
<enumerator name="WEFT_I64" value="27" />
<enumerator name="WEFT_BF16" value="30" />
<enumerator name="WEFT_MXFP4" value="39" />
</enum-decl>
<enum-decl name="weft_type_kind" id="ed60a482">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_FLOAT" value="0" />
<enumerator name="WEFT_INTEGER" value="1" />
<enumerator name="WEFT_QUANTIZED" value="2" />
</enum-decl>
<enum-decl name="weft_unary_function" id="a4fdf75b">
<underlying-type type-id="9cac1fee" />
<enumerator name="WEFT_IDENTITY" value="0" />
<enumerator name="WEFT_NEGATE" value="1" />
<enumerator name="WEFT_ABS" value="2" />
<enumerator name="WEFT_SIGN" value="3" />
<enumerator name="WEFT_SQUARE" value="4" />
<enumerator name="WEFT_SQRT" value="5" />
<enumerator name="WEFT_RSQRT" value="6" />
<enumerator name="WEFT_RECIPROCAL" value="7" />
<enumerator name="WEFT_EXP" value="8" />
<enumerator name="WEFT_LOG" value="9" />
<enumerator name="WEFT_SIN" value="10" />
<enumerator name="WEFT_COS" value="11" />
<enumerator name="WEFT_TANH" value="12" />
<enumerator name="WEFT_ERF" value="13" />
<enumerator name="WEFT_FLOOR" value="14" />
<enumerator name="WEFT_CEIL" value="15" />
<enumerator name="WEFT_ROUND" value="16" />
<enumerator name="WEFT_SIGMOID" value="17" />
<enumerator name="WEFT_RELU" value="18" />
<enumerator name="WEFT_SILU" value="19" />
<enumerator name="WEFT_GELU" value="20" />
<enumerator name="WEFT_GELU_TANH" value="21" />
</enum-decl>
<type-decl name="float" size-in-bits="32" id="a6c45d85" />
<type-decl name="int" size-in-bits="32" id="95e97e5e" />
<array-type-def dimensions="1" type-id="3ff5601b" size-in-bits="64" id="e46d7c38">
<subrange length="2" type-id="f0981eeb" id="52efc4ef" />
</array-type-def>
<array-type-def dimensions="1" type-id="9da381c4" size-in-bits="384" id="2de31ed9">
<subrange length="6" type-id="f0981eeb" id="52fa524b" />
</array-type-def>
<type-decl name="long int" size-in-bits="64" id="95e97e5f" />
<class-decl name="weft_address" size-in-bits="128" is-struct="yes" visibility="default" id="3338df84">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="memory" type-id="eaa32e2f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="offset" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_allocator" size-in-bits="192" is-struct="yes" visibility="default" id="135c0939">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="allocate" type-id="0bc7c9b4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="release" type-id="debb4ee8" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_archive_info" size-in-bits="704" is-struct="yes" visibility="default" id="46c1efcb">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="version" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="graph" type-id="832a310e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="graph_bytes" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="weights" type-id="de00d5db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="metadata" type-id="397781de" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="defaults" type-id="a16d799c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="default_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="file" type-id="57d5d3dc" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="external" type-id="57d5d3dc" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_archive_options" size-in-bits="128" is-struct="yes" visibility="default" id="e537e9bb">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="verify" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_arguments" size-in-bits="256" is-struct="yes" visibility="default" id="e606df90">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="inputs" type-id="de00d5db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="ranges" type-id="e3cc9bf9" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="range_count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_attention_options" size-in-bits="448" is-struct="yes" visibility="default" id="8311a62b">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="scale" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="softcap" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="pages" type-id="ad6f34f0" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="mask" type-id="ad6f34f0" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="sinks" type-id="ad6f34f0" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="slopes" type-id="ad6f34f0" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="positions" type-id="ad6f34f0" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_binding" size-in-bits="192" is-struct="yes" visibility="default" id="3297c5fd">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="buffer" type-id="204b1734" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="offset" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="layout" type-id="8654fa99" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_ceilings" size-in-bits="320" is-struct="yes" visibility="default" id="7c208958">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="kernels" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="threads" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="bytes" type-id="a0eb0f08" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="multiply_adds" type-id="a0eb0f08" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_chat_options" size-in-bits="448" is-struct="yes" visibility="default" id="020f7eb3">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="sequence" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="system" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="sampler" type-id="5d34f622" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="limit" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="callback" type-id="d2f0a737" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_context_info" size-in-bits="1216" is-struct="yes" visibility="default" id="f5b2fe54">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="capacity" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="longest" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="sequences" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="160">
<var-decl name="batch" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="logit_rows" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="memory" type-id="1cc97720" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="device_layers" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="672">
<var-decl name="reloads" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="reserved" type-id="c5d13f42" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_context_options" size-in-bits="640" is-struct="yes" visibility="default" id="35d71af6">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="capacity" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="sequences" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="160">
<var-decl name="batch" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="key_type" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="value_type" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="no_pack" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="tracer" type-id="0057ccbe" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_convert_options" size-in-bits="320" is-struct="yes" visibility="default" id="55d2eb4a">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="type" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_decode_options" size-in-bits="128" is-struct="yes" visibility="default" id="ec533457">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="show_special" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="72">
<var-decl name="continues" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_device_calls" size-in-bits="1344" is-struct="yes" visibility="default" id="5dd21320">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="close" type-id="b7f9d8e6" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="info" type-id="195c060f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="supports" type-id="62babdd4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="alloc" type-id="647939db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="import" type-id="eb790803" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="free" type-id="debb4ee8" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="write" type-id="9bab1fd1" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="read" type-id="9bab1fd1" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="copy" type-id="f88949fe" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="fill" type-id="2bf45cb6" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="prepare" type-id="f0e259b2" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="768">
<var-decl name="launch" type-id="869c9aaf" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="832">
<var-decl name="wait" type-id="7be9401b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="896">
<var-decl name="cancel" type-id="1f6ac5aa" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="960">
<var-decl name="discard" type-id="debb4ee8" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1024">
<var-decl name="pack" type-id="38743347" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1088">
<var-decl name="unpack" type-id="38743347" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1152">
<var-decl name="write_aside" type-id="5dae6d08" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1216">
<var-decl name="host_pointer" type-id="27d33637" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1280">
<var-decl name="copy_from_peer" type-id="e182c212" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_device_info" size-in-bits="768" is-struct="yes" visibility="default" id="73b7c117">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="description" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="memory_free" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="memory_total" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="largest_buffer" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="alignment" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="kind" type-id="312eea24" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="480">
<var-decl name="identity" type-id="f65be076" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="672">
<var-decl name="host_memory" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="680">
<var-decl name="automatic" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="driver" type-id="80f4b756" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_device_options" size-in-bits="384" is-struct="yes" visibility="default" id="1a015f97">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="threads" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="pool" type-id="da2ac178" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="kernels" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="settings" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="group" type-id="d15f91bf" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_dim" size-in-bits="128" is-struct="yes" visibility="default" id="2d3b7052">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="constant" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="expression" type-id="8f92235e" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_driver" size-in-bits="512" is-struct="yes" visibility="default" id="1fbd491a">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="enumerate" type-id="b12e17ab" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="open" type-id="27cdcfaa" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="calls" type-id="96f5cf9f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="generic" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="may_be_automatic" type-id="32246342" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="check" type-id="f6b24de4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_driver_info" size-in-bits="320" is-struct="yes" visibility="default" id="846652cb">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="path" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="device_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="problem" type-id="80f4b756" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_embedder_info" size-in-bits="192" is-struct="yes" visibility="default" id="83daa7f1">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="width" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="pooling" type-id="73a3b941" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="longest" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="batch" type-id="3ff5601b" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_embedder_options" size-in-bits="448" is-struct="yes" visibility="default" id="d352af11">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="pooling" type-id="73a3b941" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="longest" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="batch" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="160">
<var-decl name="no_normalize" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="168">
<var-decl name="parse_special" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="176">
<var-decl name="no_pack" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="tracer" type-id="0057ccbe" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_encode_options" size-in-bits="128" is-struct="yes" visibility="default" id="ccfd1f1f">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="no_bos" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="72">
<var-decl name="parse_special" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_error" size-in-bits="8192" is-struct="yes" visibility="default" id="6f44d1f2">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="code" type-id="647ef825" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="message" type-id="b54257c4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_event" size-in-bits="1088" is-struct="yes" visibility="default" id="657d0d9c">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="kind" type-id="269f2c7c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="run" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="start" type-id="a0eb0f08" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="seconds" type-id="a0eb0f08" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="device" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="from" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="port" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="op" type-id="811c358c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="480">
<var-decl name="node" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="544">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="shape" type-id="2de31ed9" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="960">
<var-decl name="bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1024">
<var-decl name="flops" type-id="a0eb0f08" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_export_options" size-in-bits="256" is-struct="yes" visibility="default" id="26034863">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="external_weights" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="key_type" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="value_type" type-id="80f4b756" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_expression" size-in-bits="384" is-struct="yes" visibility="default" id="ab372356">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="kind" type-id="cc40e540" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="constant" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="a" type-id="1f80a0db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="b" type-id="1f80a0db" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_generate_options" size-in-bits="448" is-struct="yes" visibility="default" id="07f685ca">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="sequence" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="limit" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="sampler" type-id="5d34f622" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="show_special" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="callback" type-id="d2f0a737" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_generation" size-in-bits="576" is-struct="yes" visibility="default" id="0e955f02">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="stop" type-id="47024a1b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="last_token" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="prompt_seconds" type-id="a0eb0f08" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="generation_seconds" type-id="a0eb0f08" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="reserved" type-id="85c64d26" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_gguf_entry" size-in-bits="256" is-struct="yes" visibility="default" id="f5d023d2">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="key" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="value" type-id="9e8d2760" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_gguf_info" size-in-bits="640" is-struct="yes" visibility="default" id="f310f462">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="path" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="version" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="alignment" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="data_offset" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="file_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="metadata" type-id="397781de" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="tensors" type-id="de00d5db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="paths" type-id="13956559" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="path_count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_gguf_metadata" size-in-bits="128" is-struct="yes" visibility="default" id="04690a3f">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="items" type-id="50aeb0c5" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_gguf_string" size-in-bits="128" is-struct="yes" visibility="default" id="b56d1993">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="text" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="length" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_gguf_value" size-in-bits="192" is-struct="yes" visibility="default" id="272f6fa3">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="type" type-id="4c14051b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="is_array" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="items" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_group_info" size-in-bits="192" is-struct="yes" visibility="default" id="81b38ea4">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="ranks" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="local_rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="local_ranks" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="threads" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="160">
<var-decl name="cut_off" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_hardware_identity" size-in-bits="192" is-struct="yes" visibility="default" id="95e224cf">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="uuid" type-id="fa9986a5" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="pci_domain" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="160">
<var-decl name="pci_bus" type-id="b96825af" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="168">
<var-decl name="pci_device" type-id="b96825af" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="176">
<var-decl name="pci_function" type-id="b96825af" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="184">
<var-decl name="has_pci_address" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_hub_options" size-in-bits="256" is-struct="yes" visibility="default" id="d264b5fa">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="tokenizer_only" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_launch" size-in-bits="448" is-struct="yes" visibility="default" id="5cd81daf">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="run" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="symbols" type-id="505bed1a" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="bindings" type-id="9f5e3021" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="workspace" type-id="ace65741" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="step_seconds" type-id="7408d286" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_memory_limit" size-in-bits="128" is-struct="yes" visibility="default" id="e640f79b">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="device" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="bytes" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_memory_use" size-in-bits="384" is-struct="yes" visibility="default" id="ebf2025b">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="weights" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="packed" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="state" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="scratch" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="arena" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="alive" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_message" size-in-bits="192" is-struct="yes" visibility="default" id="23dfc3a3">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="role" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="text" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="length" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_mix" size-in-bits="128" is-struct="yes" visibility="default" id="138c513a">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="file_type" type-id="8f92235e" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_model_info" size-in-bits="704" is-struct="yes" visibility="default" id="a74a1b92">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="path" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="architecture" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="layers" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="width" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="heads" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="key_heads" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="context" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="vocabulary" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="480">
<var-decl name="token_count" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="parameters" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="weight_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="key_type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="672">
<var-decl name="value_type" type-id="973c0c6b" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_model_options" size-in-bits="320" is-struct="yes" visibility="default" id="488f8624">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="placer" type-id="d6f2904f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="no_mmap" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="264">
<var-decl name="verify" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_named_binding" size-in-bits="256" is-struct="yes" visibility="default" id="c9805787">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="binding" type-id="c99291bc" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_named_value" size-in-bits="192" is-struct="yes" visibility="default" id="de5519a3">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="role" type-id="45c660b7" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="value" type-id="ad6f34f0" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_node_info" size-in-bits="1152" is-struct="yes" visibility="default" id="a77bd33d">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="op" type-id="811c358c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="operation" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="layer" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="224">
<var-decl name="storage" type-id="ad6f34f0" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="288">
<var-decl name="sources" type-id="98f0535c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="896">
<var-decl name="attributes" type-id="9ae99abe" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_operand" size-in-bits="1856" is-struct="yes" visibility="default" id="3380ca49">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="layout" type-id="8654fa99" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="binding" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="rank" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="base" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="offset" type-id="1f80a0db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="shape" type-id="8306df66" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1088">
<var-decl name="strides" type-id="8306df66" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_override" size-in-bits="128" is-struct="yes" visibility="default" id="bb81c52c">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="pattern" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="device" type-id="80f4b756" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_parcel" size-in-bits="384" is-struct="yes" visibility="default" id="f81d3bcd">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="sent" type-id="eaa32e2f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="sent_bytes" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="received" type-id="eaa32e2f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="room" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="received_bytes" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="received_tag" type-id="95e97e5e" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_passage" size-in-bits="128" is-struct="yes" visibility="default" id="385fc664">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="text" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="length" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_placement" size-in-bits="128" is-struct="yes" visibility="default" id="fe0315e3">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="device" type-id="038adc74" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_placer_options" size-in-bits="896" is-struct="yes" visibility="default" id="b1360ce6">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="devices" type-id="13956559" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="device_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="device_options" type-id="a08193d2" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="layers" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="shares" type-id="a6370261" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="share_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="overrides" type-id="27294553" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="override_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="limits" type-id="a6476d46" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="limit_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="offload_batch" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="768">
<var-decl name="group" type-id="d15f91bf" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="832">
<var-decl name="host_expert_layers" type-id="95e97e5e" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_plan_options" size-in-bits="1088" is-struct="yes" visibility="default" id="35c73866">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="device" type-id="038adc74" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="ranges" type-id="e3cc9bf9" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="range_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="depth" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="288">
<var-decl name="pack" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="296">
<var-decl name="no_fusion" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="304">
<var-decl name="no_reuse" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="312">
<var-decl name="verify" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="devices" type-id="adacea0f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="device_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="memory" type-id="713a56f5" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="shares" type-id="a6370261" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="device_layers" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="placements" type-id="84a0fd20" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="placement_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="768">
<var-decl name="like" type-id="0bdb8342" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="832">
<var-decl name="offload_symbol" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="896">
<var-decl name="offload_rows" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="960">
<var-decl name="measurable" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="968">
<var-decl name="first_layer_on_host" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="976">
<var-decl name="pack_eagerly" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="984">
<var-decl name="follow_placements" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="1024">
<var-decl name="keeps_layout" type-id="cfe2266a" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_port" size-in-bits="768" is-struct="yes" visibility="default" id="8e62c6af">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="role" type-id="45c660b7" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="shape" type-id="2de31ed9" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="layout" type-id="8654fa99" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="device" type-id="038adc74" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_progress" size-in-bits="128" is-struct="yes" visibility="default" id="f0b76c8f">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="report" type-id="49b4e3e7" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_quantize_options" size-in-bits="256" is-struct="yes" visibility="default" id="8b4c05ee">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="threads" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="requantize" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_quantize_result" size-in-bits="384" is-struct="yes" visibility="default" id="cd99ece9">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="tensors" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="converted" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="widened" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="weights" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="bytes_before" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="bytes_after" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_remote_info" size-in-bits="640" is-struct="yes" visibility="default" id="f3713103">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="endpoint" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="served" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="served_index" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="served_kind" type-id="312eea24" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="352">
<var-decl name="lost" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="bytes_sent" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="bytes_received" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="round_trips" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="bytes_cached" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_remote_options" size-in-bits="192" is-struct="yes" visibility="default" id="f953a233">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="key_file" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="timeout_seconds" type-id="a0eb0f08" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_render_options" size-in-bits="128" is-struct="yes" visibility="default" id="c67ee459">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="closed" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_reply" size-in-bits="1152" is-struct="yes" visibility="default" id="db0cabc0">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="text" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="length" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="generation" type-id="1fa74d71" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="decoded_tokens" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="768">
<var-decl name="reused_tokens" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="832">
<var-decl name="dropped_turns" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="896">
<var-decl name="reserved" type-id="85c64d26" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_safetensors_entry" size-in-bits="128" is-struct="yes" visibility="default" id="d470704a">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="key" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="value" type-id="80f4b756" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_safetensors_info" size-in-bits="704" is-struct="yes" visibility="default" id="049544ba">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="path" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="file_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="file_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="tensors" type-id="de00d5db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="skipped" type-id="caada613" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="skipped_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="metadata" type-id="0c185c27" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="metadata_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="paths" type-id="13956559" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="path_count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_sampler_options" size-in-bits="448" is-struct="yes" visibility="default" id="b7da37a9">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="banned" type-id="1f526493" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="banned_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="repeat_penalty" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="224">
<var-decl name="repeat_window" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="top_k" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="288">
<var-decl name="top_p" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="min_p" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="352">
<var-decl name="temperature" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="seed" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_save_options" size-in-bits="640" is-struct="yes" visibility="default" id="8cd83854">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="weights" type-id="de00d5db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="metadata" type-id="397781de" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="defaults" type-id="a16d799c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="default_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="external" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="reader" type-id="2ae1b6d3" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_segment" size-in-bits="640" is-struct="yes" visibility="default" id="ef316a9d">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="symbol_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="expressions" type-id="b05924ad" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="maximums" type-id="505bed1a" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="expression_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="operands" type-id="fb7484c2" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="operand_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="steps" type-id="c4b08cd1" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="step_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="binding_count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_session_options" size-in-bits="896" is-struct="yes" visibility="default" id="8fe15b5d">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="weights" type-id="de00d5db" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="bindings" type-id="0be38d04" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="binding_count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="weights_from" type-id="cc9ce365" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="scratch_from" type-id="cc9ce365" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="progress" type-id="a11e89ec" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="reader" type-id="2ae1b6d3" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="tracer" type-id="0057ccbe" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="832">
<var-decl name="maps_too" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_shape" size-in-bits="832" is-struct="yes" visibility="default" id="a9302ef9">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="dims" type-id="8306df66" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_share" size-in-bits="128" is-struct="yes" visibility="default" id="a52bab7f">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="first" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="count" type-id="9da381c4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_skipped_tensor" size-in-bits="256" is-struct="yes" visibility="default" id="bf3688b4">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="dtype" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="bytes" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_span" size-in-bits="256" is-struct="yes" visibility="default" id="4f9e08dc">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="sequence" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="tokens" type-id="1f526493" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="count" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="logit_count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_stage" size-in-bits="512" is-struct="yes" visibility="default" id="875f0112">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="device" type-id="038adc74" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="from" type-id="038adc74" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="steps" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="least_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="most_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="port" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="overlaps" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="experts_per_row" type-id="9da381c4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_step" size-in-bits="640" is-struct="yes" visibility="default" id="80d0dcf6">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="op" type-id="811c358c" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="result" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="sources" type-id="338d65fe" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="attributes" type-id="9ae99abe" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_support" size-in-bits="384" is-struct="yes" visibility="default" id="b93dbe2b">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="supported" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="8">
<var-decl name="gains_by_packing" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="layouts" type-id="13bf0ef1" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="workspace_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_symbol_range" size-in-bits="192" is-struct="yes" visibility="default" id="773f8eba">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="minimum" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="maximum" type-id="9da381c4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_tensor" size-in-bits="704" is-struct="yes" visibility="default" id="10721b5d">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="shape" type-id="2de31ed9" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="data" type-id="eaa32e2f" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="bytes" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="mapped" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="648">
<var-decl name="column_major" type-id="c894953d" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_tensors" size-in-bits="128" is-struct="yes" visibility="default" id="11a0c96a">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="items" type-id="f67bec2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_tokenizer_info" size-in-bits="256" is-struct="yes" visibility="default" id="08b93c72">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="token_count" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="bos" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="eos" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="adds_bos" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="104">
<var-decl name="adds_eos" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="end_tokens" type-id="1f526493" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="end_token_count" type-id="b59d7dce" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_tracer" size-in-bits="128" is-struct="yes" visibility="default" id="d48302e5">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="report" type-id="5cd22a16" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_transport" size-in-bits="320" is-struct="yes" visibility="default" id="c4d72e31">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="rank" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="ranks" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="exchange" type-id="1f07db10" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="close" type-id="7f8b4dc2" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_type_info" size-in-bits="320" is-struct="yes" visibility="default" id="4828f5f1">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="kind" type-id="80d714fe" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="name" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="block_size" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="block_bytes" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="alignment" type-id="9da381c4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_value" size-in-bits="64" is-struct="yes" visibility="default" id="2d3623bd">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="node" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="graph" type-id="8f92235e" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_weight_piece" size-in-bits="192" is-struct="yes" visibility="default" id="bd606cc9">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="type" type-id="973c0c6b" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="layout" type-id="8654fa99" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="rows" type-id="9da381c4" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="columns" type-id="9da381c4" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_weight_reader" size-in-bits="128" is-struct="yes" visibility="default" id="c226a9ea">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="read" type-id="e2ab8d62" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="user" type-id="eaa32e2f" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_window" size-in-bits="256" is-struct="yes" visibility="default" id="c74591d8">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="kernel" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="stride" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="padding" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="dilation" type-id="e46d7c38" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_window_options" size-in-bits="320" is-struct="yes" visibility="default" id="0fe20465">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="kernel" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="stride" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="padding" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="dilation" type-id="e46d7c38" visibility="default" />
</data-member>
</class-decl>
<class-decl name="weft_worker_options" size-in-bits="768" is-struct="yes" visibility="default" id="f6f286ab">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="size" type-id="b59d7dce" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="64">
<var-decl name="host" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="128">
<var-decl name="port" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="192">
<var-decl name="key_file" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="256">
<var-decl name="insecure" type-id="c894953d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="320">
<var-decl name="devices" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="384">
<var-decl name="device_options" type-id="a08193d2" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="448">
<var-decl name="memory_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="512">
<var-decl name="cache_folder" type-id="80f4b756" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="576">
<var-decl name="cache_bytes" type-id="9c313c2d" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="640">
<var-decl name="connections" type-id="95e97e5e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="704">
<var-decl name="handshake_seconds" type-id="a0eb0f08" visibility="default" />
</data-member>
</class-decl>
<class-decl name="__anonymous_struct__" size-in-bits="64" is-struct="yes" is-anonymous="yes" visibility="default" id="e7f43f72">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="scale" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="softcap" type-id="a6c45d85" visibility="default" />
</data-member>
</class-decl>
<class-decl name="__anonymous_struct__1" size-in-bits="224" is-struct="yes" is-anonymous="yes" visibility="default" id="e7f43f73">
<data-member access="public" layout-offset-in-bits="0">
<var-decl name="function" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="32">
<var-decl name="kernel" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="96">
<var-decl name="stride" type-id="e46d7c38" visibility="default" />
</data-member>
<data-member access="public" layout-offset-in-bits="160">
<var-decl name="padding" type-id="e46d7c38" visibility="default" />
</data-member>
</class-decl>
<typedef-decl name="__int32_t" type-id="95e97e5e" id="33f57a65" />
<typedef-decl name="__int64_t" type-id="95e97e5f" id="0c9942d2" />
<typedef-decl name="__uint32_t" type-id="f0981eec" id="62f1140c" />
<typedef-decl name="__uint64_t" type-id="f0981eeb" id="8910171f" />
<typedef-decl name="__uint8_t" type-id="002ac4a6" id="c51d6389" />
<typedef-decl name="int32_t" type-id="33f57a65" id="3ff5601b" />
<typedef-decl name="int64_t" type-id="0c9942d2" id="9da381c4" />
<typedef-decl name="size_t" type-id="f0981eeb" id="b59d7dce" />
<typedef-decl name="uint32_t" type-id="62f1140c" id="8f92235e" />
<typedef-decl name="uint64_t" type-id="8910171f" id="9c313c2d" />
<typedef-decl name="uint8_t" type-id="c51d6389" id="b96825af" />
<typedef-decl name="weft_address" type-id="3338df84" id="ace65741" />
<typedef-decl name="weft_allocator" type-id="135c0939" id="5cc644cc" />
<typedef-decl name="weft_archive" type-id="5cb6681a" id="c9f1d7ab" />
<typedef-decl name="weft_archive_info" type-id="46c1efcb" id="e697ac00" />
<typedef-decl name="weft_archive_options" type-id="e537e9bb" id="642acf62" />
<typedef-decl name="weft_arguments" type-id="e606df90" id="18c08e79" />
<typedef-decl name="weft_attention_options" type-id="8311a62b" id="710df246" />
<typedef-decl name="weft_attributes" type-id="e5f259ae" id="9ae99abe" />
<typedef-decl name="weft_binary_function" type-id="3b41a3cf" id="abd4b963" />
<typedef-decl name="weft_binding" type-id="3297c5fd" id="c99291bc" />
<typedef-decl name="weft_buffer" type-id="7494511e" id="33e54769" />
<typedef-decl name="weft_ceilings" type-id="7c208958" id="fa8df22f" />
<typedef-decl name="weft_chat" type-id="0627e282" id="9d6105cd" />
<typedef-decl name="weft_chat_options" type-id="020f7eb3" id="7f6b63b8" />
<typedef-decl name="weft_chat_template" type-id="b1efabe5" id="d3e5dac8" />
<typedef-decl name="weft_context" type-id="b07b9667" id="98e285ba" />
<typedef-decl name="weft_context_info" type-id="f5b2fe54" id="c50ed2ab" />
<typedef-decl name="weft_context_options" type-id="35d71af6" id="7d78991b" />
<typedef-decl name="weft_convert_options" type-id="55d2eb4a" id="50afbdf7" />
<typedef-decl name="weft_decode_options" type-id="ec533457" id="a56c57c0" />
<typedef-decl name="weft_decoder" type-id="8cf42934" id="d2d1c535" />
<typedef-decl name="weft_device" type-id="37cbaa4e" id="289b3439" />
<typedef-decl name="weft_device_calls" type-id="5dd21320" id="8217623f" />
<typedef-decl name="weft_device_info" type-id="73b7c117" id="dc90848a" />
<typedef-decl name="weft_device_kind" type-id="cbe4e898" id="312eea24" />
<typedef-decl name="weft_device_options" type-id="1a015f97" id="dbb8571c" />
<typedef-decl name="weft_dim" type-id="2d3b7052" id="1f80a0db" />
<typedef-decl name="weft_driver" type-id="1fbd491a" id="284d9be1" />
<typedef-decl name="weft_driver_info" type-id="846652cb" id="cfa2d2a2" />
<typedef-decl name="weft_embed_pooling" type-id="a61fd63d" id="73a3b941" />
<typedef-decl name="weft_embedder" type-id="80b22cec" id="a4a22627" />
<typedef-decl name="weft_embedder_info" type-id="83daa7f1" id="16d0be14" />
<typedef-decl name="weft_embedder_options" type-id="d352af11" id="324c10b6" />
<typedef-decl name="weft_encode_options" type-id="ccfd1f1f" id="1aefa6e4" />
<typedef-decl name="weft_error" type-id="6f44d1f2" id="884ec27b" />
<typedef-decl name="weft_event" type-id="657d0d9c" id="b2174d61" />
<typedef-decl name="weft_event_kind" type-id="99d3d000" id="269f2c7c" />
<typedef-decl name="weft_export_options" type-id="26034863" id="03f2238c" />
<typedef-decl name="weft_expression" type-id="ab372356" id="43128425" />
<typedef-decl name="weft_expression_kind" type-id="350281f4" id="cc40e540" />
<typedef-decl name="weft_filter" type-id="1f355461" id="cf97cbdd" />
<typedef-decl name="weft_generate_options" type-id="07f685ca" id="b1a00841" />
<typedef-decl name="weft_generation" type-id="0e955f02" id="1fa74d71" />
<typedef-decl name="weft_gguf" type-id="bb2209a1" id="317c9c2e" />
<typedef-decl name="weft_gguf_entry" type-id="f5d023d2" id="63019e3d" />
<typedef-decl name="weft_gguf_info" type-id="f310f462" id="8ffd6a37" />
<typedef-decl name="weft_gguf_metadata" type-id="04690a3f" id="397781de" />
<typedef-decl name="weft_gguf_presence" type-id="4999bfe6" id="067a6502" />
<typedef-decl name="weft_gguf_string" type-id="b56d1993" id="97571ba6" />
<typedef-decl name="weft_gguf_type" type-id="850f2cff" id="4c14051b" />
<typedef-decl name="weft_gguf_value" type-id="272f6fa3" id="9e8d2760" />
<typedef-decl name="weft_gguf_writer" type-id="6f5c8495" id="97e2240c" />
<typedef-decl name="weft_graph" type-id="78f58298" id="2b2e34c1" />
<typedef-decl name="weft_group" type-id="8f9f8ef7" id="9bb9126a" />
<typedef-decl name="weft_group_info" type-id="81b38ea4" id="e4dad85b" />
<typedef-decl name="weft_hardware_identity" type-id="95e224cf" id="f65be076" />
<typedef-decl name="weft_hub_options" type-id="d264b5fa" id="96e4e75b" />
<typedef-decl name="weft_launch" type-id="5cd81daf" id="7cc566dc" />
<typedef-decl name="weft_layout" type-id="8f92235e" id="8654fa99" />
<typedef-decl name="weft_log_callback" type-id="8bc7d7a2" id="c15528ef" />
<typedef-decl name="weft_log_level" type-id="ed8f971e" id="3478177a" />
<typedef-decl name="weft_memory_kind" type-id="bc5b081b" id="c6d73ab7" />
<typedef-decl name="weft_memory_limit" type-id="e640f79b" id="f37a62b8" />
<typedef-decl name="weft_memory_use" type-id="ebf2025b" id="1cc97720" />
<typedef-decl name="weft_message" type-id="23dfc3a3" id="0c56d39a" />
<typedef-decl name="weft_mix" type-id="138c513a" id="06ad3fa3" />
<typedef-decl name="weft_model" type-id="30356f51" id="783be890" />
<typedef-decl name="weft_model_info" type-id="a74a1b92" id="0e8d29cd" />
<typedef-decl name="weft_model_options" type-id="488f8624" id="9ea1412d" />
<typedef-decl name="weft_named_binding" type-id="c9805787" id="16703276" />
<typedef-decl name="weft_named_value" type-id="de5519a3" id="18a04c3e" />
<typedef-decl name="weft_node_info" type-id="a77bd33d" id="ce8dafc8" />
<typedef-decl name="weft_npy" type-id="7961f8c9" id="a1003a84" />
<typedef-decl name="weft_npy_writer" type-id="ff582fad" id="e4f78bae" />
<typedef-decl name="weft_op" type-id="e2fe5dd8" id="811c358c" />
<typedef-decl name="weft_operand" type-id="3380ca49" id="976f65ac" />
<typedef-decl name="weft_override" type-id="bb81c52c" id="2ea1757b" />
<typedef-decl name="weft_padding" type-id="5736b834" id="fc615ac8" />
<typedef-decl name="weft_parcel" type-id="f81d3bcd" id="fa8a9c8e" />
<typedef-decl name="weft_passage" type-id="385fc664" id="9f633b49" />
<typedef-decl name="weft_placement" type-id="fe0315e3" id="ab73931a" />
<typedef-decl name="weft_placer" type-id="156c7517" id="d04d7bc8" />
<typedef-decl name="weft_placer_options" type-id="b1360ce6" id="d1d26e55" />
<typedef-decl name="weft_plan" type-id="42c1b097" id="f110466c" />
<typedef-decl name="weft_plan_options" type-id="35c73866" id="646a7891" />
<typedef-decl name="weft_pool" type-id="a82d813a" id="83f09521" />
<typedef-decl name="weft_pooling" type-id="7c970f93" id="c5396dff" />
<typedef-decl name="weft_port" type-id="8e62c6af" id="65f721ac" />
<typedef-decl name="weft_progress" type-id="f0b76c8f" id="a11e89ec" />
<typedef-decl name="weft_quantize_options" type-id="8b4c05ee" id="b49a0521" />
<typedef-decl name="weft_quantize_result" type-id="cd99ece9" id="41c8e018" />
<typedef-decl name="weft_reduction" type-id="8a333df8" id="7f4a2bac" />
<typedef-decl name="weft_remote_info" type-id="f3713103" id="0454544a" />
<typedef-decl name="weft_remote_options" type-id="f953a233" id="232d5edc" />
<typedef-decl name="weft_render_options" type-id="c67ee459" id="7c424006" />
<typedef-decl name="weft_reply" type-id="db0cabc0" id="28c32195" />
<typedef-decl name="weft_role" type-id="54b18d73" id="45c660b7" />
<typedef-decl name="weft_rope_pairing" type-id="9fe50824" id="8d43b658" />
<typedef-decl name="weft_safetensors" type-id="90ccbc29" id="5065408c" />
<typedef-decl name="weft_safetensors_entry" type-id="d470704a" id="7a209be7" />
<typedef-decl name="weft_safetensors_info" type-id="049544ba" id="c7977651" />
<typedef-decl name="weft_sampler" type-id="b1afcc14" id="5cc617c1" />
<typedef-decl name="weft_sampler_options" type-id="b7da37a9" id="2367f014" />
<typedef-decl name="weft_save_options" type-id="8cd83854" id="2741cb37" />
<typedef-decl name="weft_segment" type-id="ef316a9d" id="b2a2f87c" />
<typedef-decl name="weft_session" type-id="16961bc0" id="b22f503d" />
<typedef-decl name="weft_session_options" type-id="8fe15b5d" id="e1eb3228" />
<typedef-decl name="weft_shape" type-id="a9302ef9" id="7f8f309c" />
<typedef-decl name="weft_share" type-id="a52bab7f" id="73890d8a" />
<typedef-decl name="weft_skipped_tensor" type-id="bf3688b4" id="17c3567b" />
<typedef-decl name="weft_span" type-id="4f9e08dc" id="8042a257" />
<typedef-decl name="weft_stage" type-id="875f0112" id="5228147f" />
<typedef-decl name="weft_status" type-id="1edac631" id="647ef825" />
<typedef-decl name="weft_step" type-id="80d0dcf6" id="4b115af1" />
<typedef-decl name="weft_stop" type-id="c92e8a5f" id="47024a1b" />
<typedef-decl name="weft_support" type-id="b93dbe2b" id="5fc6fb1e" />
<typedef-decl name="weft_symbol_range" type-id="773f8eba" id="eaa01c99" />
<typedef-decl name="weft_tensor" type-id="10721b5d" id="4bc3a7ea" />
<typedef-decl name="weft_tensors" type-id="11a0c96a" id="de00d5db" />
<typedef-decl name="weft_text_callback" type-id="f3b7cdfa" id="70db33b2" />
<typedef-decl name="weft_ticket" type-id="9c313c2d" id="3688954b" />
<typedef-decl name="weft_tokenizer" type-id="d9ced9f1" id="f20e8e10" />
<typedef-decl name="weft_tokenizer_info" type-id="08b93c72" id="3c67ba4d" />
<typedef-decl name="weft_tracer" type-id="d48302e5" id="0057ccbe" />
<typedef-decl name="weft_transport" type-id="c4d72e31" id="b98b2968" />
<typedef-decl name="weft_type" type-id="75938edf" id="973c0c6b" />
<typedef-decl name="weft_type_info" type-id="4828f5f1" id="682008c0" />
<typedef-decl name="weft_type_kind" type-id="ed60a482" id="80d714fe" />
<typedef-decl name="weft_unary_function" type-id="a4fdf75b" id="0174387f" />
<typedef-decl name="weft_validator" type-id="27e18fb2" id="491aafa7" />
<typedef-decl name="weft_value" type-id="2d3623bd" id="ad6f34f0" />
<typedef-decl name="weft_weight_piece" type-id="bd606cc9" id="ff3d640a" />
<typedef-decl name="weft_weight_reader" type-id="c226a9ea" id="2ae1b6d3" />
<typedef-decl name="weft_window" type-id="c74591d8" id="b186d5cb" />
<typedef-decl name="weft_window_options" type-id="0fe20465" id="5b5eebc2" />
<typedef-decl name="weft_worker" type-id="f2ea490a" id="3b9e9bb9" />
<typedef-decl name="weft_worker_options" type-id="f6f286ab" id="4a112e9c" />
<array-type-def dimensions="1" type-id="8f92235e" size-in-bits="288" id="338d65fe">
<subrange length="9" type-id="f0981eeb" id="12e4273c" />
</array-type-def>
<array-type-def dimensions="1" type-id="9c313c2d" size-in-bits="256" id="85c64d26">
<subrange length="4" type-id="f0981eeb" id="16fe7105" />
</array-type-def>
<array-type-def dimensions="1" type-id="9c313c2d" size-in-bits="512" id="c5d13f42">
<subrange length="8" type-id="f0981eeb" id="56e0c0b1" />
</array-type-def>
<array-type-def dimensions="1" type-id="b96825af" size-in-bits="128" id="fa9986a5">
<subrange length="16" type-id="f0981eeb" id="848d0938" />
</array-type-def>
<union-decl name="weft_attributes" size-in-bits="256" visibility="default" id="e5f259ae">
<data-member access="public">
<var-decl name="bits" type-id="85c64d26" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="value" type-id="a0eb0f08" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="first" type-id="1f80a0db" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="axis" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="unit" type-id="3ff5601b" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="function" type-id="8f92235e" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="epsilon" type-id="a6c45d85" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="attention" type-id="e7f43f72" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="window" type-id="b186d5cb" visibility="default" />
</data-member>
<data-member access="public">
<var-decl name="pool" type-id="e7f43f73" visibility="default" />
</data-member>
</union-decl>
<type-decl name="unnamed-enum-underlying-type-32" is-anonymous="yes" size-in-bits="32" alignment-in-bits="32" id="9cac1fee" />
<type-decl name="unsigned char" size-in-bits="8" id="002ac4a6" />
<type-decl name="unsigned int" size-in-bits="32" id="f0981eec" />
<type-decl name="unsigned long int" size-in-bits="64" id="f0981eeb" />
<array-type-def dimensions="1" type-id="1f80a0db" size-in-bits="768" id="8306df66">
<subrange length="6" type-id="f0981eeb" id="52fa524b" />
</array-type-def>
<array-type-def dimensions="1" type-id="8654fa99" size-in-bits="288" id="13bf0ef1">
<subrange length="9" type-id="f0981eeb" id="12e4273c" />
</array-type-def>
<array-type-def dimensions="1" type-id="ad6f34f0" size-in-bits="576" id="98f0535c">
<subrange length="9" type-id="f0981eeb" id="12e4273c" />
</array-type-def>
<pointer-type-def type-id="b9c9a5c0" size-in-bits="64" id="32246342" />
<pointer-type-def type-id="052e5d63" size-in-bits="64" id="49b4e3e7" />
<pointer-type-def type-id="c894953d" size-in-bits="64" id="d8e6b335" />
<pointer-type-def type-id="a84c031d" size-in-bits="64" id="26a90f95" />
<qualified-type-def type-id="c894953d" const="yes" id="4ab96a04" />
<pointer-type-def type-id="4ab96a04" size-in-bits="64" id="cfe2266a" />
<qualified-type-def type-id="a84c031d" const="yes" id="9b45d938" />
<pointer-type-def type-id="9b45d938" size-in-bits="64" id="80f4b756" />
<qualified-type-def type-id="80f4b756" const="yes" id="b99c00c9" />
<pointer-type-def type-id="b99c00c9" size-in-bits="64" id="13956559" />
<pointer-type-def type-id="80f4b756" size-in-bits="64" id="7d3cd834" />
<qualified-type-def type-id="a0eb0f08" const="yes" id="c80c3491" />
<pointer-type-def type-id="c80c3491" size-in-bits="64" id="a6370261" />
<qualified-type-def type-id="a6c45d85" const="yes" id="73f3791e" />
<pointer-type-def type-id="73f3791e" size-in-bits="64" id="bc47ccdc" />
<qualified-type-def type-id="95e97e5e" const="yes" id="2448a865" />
<pointer-type-def type-id="2448a865" size-in-bits="64" id="6d60f45d" />
<qualified-type-def type-id="3ff5601b" const="yes" id="922df12b" />
<pointer-type-def type-id="922df12b" size-in-bits="64" id="1f526493" />
<qualified-type-def type-id="9da381c4" const="yes" id="f07b7694" />
<pointer-type-def type-id="f07b7694" size-in-bits="64" id="505bed1a" />
<qualified-type-def type-id="9c313c2d" const="yes" id="c3b7ba7d" />
<pointer-type-def type-id="c3b7ba7d" size-in-bits="64" id="713a56f5" />
<pointer-type-def type-id="713a56f5" size-in-bits="64" id="1dd6c10d" />
<qualified-type-def type-id="ace65741" const="yes" id="abebe7d1" />
<pointer-type-def type-id="abebe7d1" size-in-bits="64" id="9f5e3021" />
<qualified-type-def type-id="5cc644cc" const="yes" id="4e35b3bc" />
<pointer-type-def type-id="4e35b3bc" size-in-bits="64" id="b489b522" />
<qualified-type-def type-id="c9f1d7ab" const="yes" id="2dd75d5b" />
<pointer-type-def type-id="2dd75d5b" size-in-bits="64" id="9b0818e3" />
<qualified-type-def type-id="e697ac00" const="yes" id="bee12330" />
<pointer-type-def type-id="bee12330" size-in-bits="64" id="966a41ee" />
<qualified-type-def type-id="642acf62" const="yes" id="89328c92" />
<pointer-type-def type-id="89328c92" size-in-bits="64" id="b29385a8" />
<qualified-type-def type-id="710df246" const="yes" id="6c873ad6" />
<pointer-type-def type-id="6c873ad6" size-in-bits="64" id="d4e1dab4" />
<qualified-type-def type-id="33e54769" const="yes" id="e239adf9" />
<pointer-type-def type-id="e239adf9" size-in-bits="64" id="f3cca329" />
<qualified-type-def type-id="9d6105cd" const="yes" id="2d0203fd" />
<pointer-type-def type-id="2d0203fd" size-in-bits="64" id="b12c0b75" />
<qualified-type-def type-id="7f6b63b8" const="yes" id="c7246fe8" />
<pointer-type-def type-id="c7246fe8" size-in-bits="64" id="405bee66" />
<qualified-type-def type-id="d3e5dac8" const="yes" id="b92d4698" />
<pointer-type-def type-id="b92d4698" size-in-bits="64" id="34464a36" />
<qualified-type-def type-id="98e285ba" const="yes" id="50f37d4a" />
<pointer-type-def type-id="50f37d4a" size-in-bits="64" id="cf4e5e20" />
<qualified-type-def type-id="c50ed2ab" const="yes" id="a9b6b9fb" />
<pointer-type-def type-id="a9b6b9fb" size-in-bits="64" id="fba68403" />
<qualified-type-def type-id="7d78991b" const="yes" id="ba1abceb" />
<pointer-type-def type-id="ba1abceb" size-in-bits="64" id="b91723d3" />
<qualified-type-def type-id="50afbdf7" const="yes" id="e5cc7647" />
<pointer-type-def type-id="e5cc7647" size-in-bits="64" id="2dde6d97" />
<qualified-type-def type-id="a56c57c0" const="yes" id="7148be90" />
<pointer-type-def type-id="7148be90" size-in-bits="64" id="0f843ece" />
<qualified-type-def type-id="8217623f" const="yes" id="21def16f" />
<pointer-type-def type-id="21def16f" size-in-bits="64" id="96f5cf9f" />
<qualified-type-def type-id="dbb8571c" const="yes" id="27b0480c" />
<pointer-type-def type-id="27b0480c" size-in-bits="64" id="a08193d2" />
<qualified-type-def type-id="284d9be1" const="yes" id="4c1ef611" />
<pointer-type-def type-id="4c1ef611" size-in-bits="64" id="0fbd9ee1" />
<qualified-type-def type-id="a4a22627" const="yes" id="14a5e897" />
<pointer-type-def type-id="14a5e897" size-in-bits="64" id="3e2d6187" />
<qualified-type-def type-id="16d0be14" const="yes" id="a8c4ab04" />
<pointer-type-def type-id="a8c4ab04" size-in-bits="64" id="db99796a" />
<qualified-type-def type-id="324c10b6" const="yes" id="2cfa7066" />
<pointer-type-def type-id="2cfa7066" size-in-bits="64" id="1a3ec7a4" />
<qualified-type-def type-id="1aefa6e4" const="yes" id="216e7a74" />
<pointer-type-def type-id="216e7a74" size-in-bits="64" id="feeaa1fa" />
<qualified-type-def type-id="b2174d61" const="yes" id="c7d4eb11" />
<pointer-type-def type-id="c7d4eb11" size-in-bits="64" id="cf2e4de1" />
<qualified-type-def type-id="03f2238c" const="yes" id="b054bf1c" />
<pointer-type-def type-id="b054bf1c" size-in-bits="64" id="cb690202" />
<qualified-type-def type-id="43128425" const="yes" id="9e232895" />
<pointer-type-def type-id="9e232895" size-in-bits="64" id="b05924ad" />
<qualified-type-def type-id="b1a00841" const="yes" id="d6cd9211" />
<pointer-type-def type-id="d6cd9211" size-in-bits="64" id="609d32e1" />
<qualified-type-def type-id="bb2209a1" const="yes" id="a0cdb61e" />
<qualified-type-def type-id="317c9c2e" const="yes" id="a0cdb61f" />
<pointer-type-def type-id="a0cdb61e" size-in-bits="64" id="57d5d3dd" />
<pointer-type-def type-id="a0cdb61f" size-in-bits="64" id="57d5d3dc" />
<qualified-type-def type-id="63019e3d" const="yes" id="c1c55b6d" />
<pointer-type-def type-id="c1c55b6d" size-in-bits="64" id="50aeb0c5" />
<qualified-type-def type-id="8ffd6a37" const="yes" id="60feeba7" />
<pointer-type-def type-id="60feeba7" size-in-bits="64" id="3e4ccef7" />
<qualified-type-def type-id="97571ba6" const="yes" id="cbd9e576" />
<pointer-type-def type-id="cbd9e576" size-in-bits="64" id="44040fd4" />
<pointer-type-def type-id="44040fd4" size-in-bits="64" id="10652cda" />
<qualified-type-def type-id="9e8d2760" const="yes" id="4d3569b0" />
<pointer-type-def type-id="4d3569b0" size-in-bits="64" id="25153d6e" />
<qualified-type-def type-id="2b2e34c1" const="yes" id="72f6dbb1" />
<pointer-type-def type-id="72f6dbb1" size-in-bits="64" id="959bb501" />
<qualified-type-def type-id="959bb501" const="yes" id="38a6115e" />
<pointer-type-def type-id="38a6115e" size-in-bits="64" id="a16d799c" />
<qualified-type-def type-id="9bb9126a" const="yes" id="0381ebba" />
<pointer-type-def type-id="0381ebba" size-in-bits="64" id="1585d3b0" />
<qualified-type-def type-id="e4dad85b" const="yes" id="bbc384ab" />
<pointer-type-def type-id="bbc384ab" size-in-bits="64" id="15c99713" />
<qualified-type-def type-id="96e4e75b" const="yes" id="10a05bab" />
<pointer-type-def type-id="10a05bab" size-in-bits="64" id="ad700c13" />
<qualified-type-def type-id="7cc566dc" const="yes" id="cc3dc08c" />
<pointer-type-def type-id="cc3dc08c" size-in-bits="64" id="2b364552" />
<qualified-type-def type-id="f37a62b8" const="yes" id="baedc148" />
<pointer-type-def type-id="baedc148" size-in-bits="64" id="a6476d46" />
<qualified-type-def type-id="0c56d39a" const="yes" id="ca49ef4a" />
<pointer-type-def type-id="ca49ef4a" size-in-bits="64" id="d263d420" />
<qualified-type-def type-id="06ad3fa3" const="yes" id="75ed4733" />
<pointer-type-def type-id="75ed4733" size-in-bits="64" id="bd86ec5b" />
<qualified-type-def type-id="783be890" const="yes" id="291070c0" />
<pointer-type-def type-id="291070c0" size-in-bits="64" id="8ee1c05e" />
<qualified-type-def type-id="0e8d29cd" const="yes" id="a33c19bd" />
<pointer-type-def type-id="a33c19bd" size-in-bits="64" id="8e9c48b5" />
<qualified-type-def type-id="9ea1412d" const="yes" id="8c31505d" />
<pointer-type-def type-id="8c31505d" size-in-bits="64" id="28a1ab55" />
<qualified-type-def type-id="16703276" const="yes" id="66ab7146" />
<pointer-type-def type-id="66ab7146" size-in-bits="64" id="0be38d04" />
<qualified-type-def type-id="a1003a84" const="yes" id="108e60f4" />
<pointer-type-def type-id="108e60f4" size-in-bits="64" id="ee227d7a" />
<qualified-type-def type-id="976f65ac" const="yes" id="4307e95c" />
<pointer-type-def type-id="4307e95c" size-in-bits="64" id="fb7484c2" />
<qualified-type-def type-id="2ea1757b" const="yes" id="19fb056b" />
<pointer-type-def type-id="19fb056b" size-in-bits="64" id="27294553" />
<qualified-type-def type-id="9f633b49" const="yes" id="c7fe0299" />
<pointer-type-def type-id="c7fe0299" size-in-bits="64" id="87de3fc9" />
<qualified-type-def type-id="ab73931a" const="yes" id="f035c24a" />
<pointer-type-def type-id="f035c24a" size-in-bits="64" id="84a0fd20" />
<qualified-type-def type-id="d04d7bc8" const="yes" id="0b26bb98" />
<pointer-type-def type-id="0b26bb98" size-in-bits="64" id="3ff97936" />
<qualified-type-def type-id="d1d26e55" const="yes" id="ea11fe25" />
<pointer-type-def type-id="ea11fe25" size-in-bits="64" id="8952f19d" />
<qualified-type-def type-id="f110466c" const="yes" id="22fe00dc" />
<pointer-type-def type-id="22fe00dc" size-in-bits="64" id="0bdb8342" />
<qualified-type-def type-id="646a7891" const="yes" id="916a1b01" />
<pointer-type-def type-id="916a1b01" size-in-bits="64" id="1508c4b1" />
<qualified-type-def type-id="83f09521" const="yes" id="736381d1" />
<pointer-type-def type-id="736381d1" size-in-bits="64" id="a0a59e21" />
<qualified-type-def type-id="65f721ac" const="yes" id="751c21dc" />
<pointer-type-def type-id="751c21dc" size-in-bits="64" id="51497642" />
<qualified-type-def type-id="b49a0521" const="yes" id="640381b1" />
<pointer-type-def type-id="640381b1" size-in-bits="64" id="0c850701" />
<qualified-type-def type-id="232d5edc" const="yes" id="8fd27eec" />
<pointer-type-def type-id="8fd27eec" size-in-bits="64" id="2e5d91b2" />
<qualified-type-def type-id="7c424006" const="yes" id="cee0cb16" />
<pointer-type-def type-id="cee0cb16" size-in-bits="64" id="e7dfef74" />
<qualified-type-def type-id="5065408c" const="yes" id="5e18e29c" />
<pointer-type-def type-id="5e18e29c" size-in-bits="64" id="d72ce482" />
<qualified-type-def type-id="7a209be7" const="yes" id="05fe27b7" />
<pointer-type-def type-id="05fe27b7" size-in-bits="64" id="0c185c27" />
<qualified-type-def type-id="c7977651" const="yes" id="b073d8a1" />
<pointer-type-def type-id="b073d8a1" size-in-bits="64" id="515de2d1" />
<qualified-type-def type-id="2367f014" const="yes" id="9a364fa4" />
<pointer-type-def type-id="9a364fa4" size-in-bits="64" id="517f3c8a" />
<qualified-type-def type-id="2741cb37" const="yes" id="cfc08d87" />
<pointer-type-def type-id="cfc08d87" size-in-bits="64" id="b91f0757" />
<qualified-type-def type-id="b2a2f87c" const="yes" id="3cd1922c" />
<pointer-type-def type-id="3cd1922c" size-in-bits="64" id="c3e8df72" />
<qualified-type-def type-id="b22f503d" const="yes" id="09f0820d" />
<pointer-type-def type-id="09f0820d" size-in-bits="64" id="cc9ce365" />
<qualified-type-def type-id="e1eb3228" const="yes" id="8f8c3cf8" />
<pointer-type-def type-id="8f8c3cf8" size-in-bits="64" id="cbc3be96" />
<qualified-type-def type-id="17c3567b" const="yes" id="f9d499ab" />
<pointer-type-def type-id="f9d499ab" size-in-bits="64" id="caada613" />
<qualified-type-def type-id="8042a257" const="yes" id="6854a967" />
<pointer-type-def type-id="6854a967" size-in-bits="64" id="8a468437" />
<qualified-type-def type-id="5228147f" const="yes" id="cfd5e7af" />
<pointer-type-def type-id="cfd5e7af" size-in-bits="64" id="b2bb765f" />
<qualified-type-def type-id="4b115af1" const="yes" id="10a8c6a1" />
<pointer-type-def type-id="10a8c6a1" size-in-bits="64" id="c4b08cd1" />
<qualified-type-def type-id="eaa01c99" const="yes" id="df0c93e9" />
<pointer-type-def type-id="df0c93e9" size-in-bits="64" id="e3cc9bf9" />
<qualified-type-def type-id="4bc3a7ea" const="yes" id="c98bf75a" />
<pointer-type-def type-id="c98bf75a" size-in-bits="64" id="b7568550" />
<qualified-type-def type-id="f20e8e10" const="yes" id="6ddce5a0" />
<pointer-type-def type-id="6ddce5a0" size-in-bits="64" id="7cbd583e" />
<qualified-type-def type-id="3c67ba4d" const="yes" id="0e45f4dd" />
<pointer-type-def type-id="0e45f4dd" size-in-bits="64" id="6f20a0d5" />
<qualified-type-def type-id="b98b2968" const="yes" id="771e8e18" />
<pointer-type-def type-id="771e8e18" size-in-bits="64" id="b719d8b6" />
<qualified-type-def type-id="682008c0" const="yes" id="3c856730" />
<pointer-type-def type-id="3c856730" size-in-bits="64" id="60014dee" />
<qualified-type-def type-id="ff3d640a" const="yes" id="4152afda" />
<pointer-type-def type-id="4152afda" size-in-bits="64" id="c52af6d0" />
<qualified-type-def type-id="5b5eebc2" const="yes" id="fd0e60d2" />
<pointer-type-def type-id="fd0e60d2" size-in-bits="64" id="55a2a668" />
<qualified-type-def type-id="3b9e9bb9" const="yes" id="4404f5a9" />
<pointer-type-def type-id="4404f5a9" size-in-bits="64" id="96ce7d39" />
<qualified-type-def type-id="4a112e9c" const="yes" id="bac177cc" />
<pointer-type-def type-id="bac177cc" size-in-bits="64" id="e48fbf12" />
<pointer-type-def type-id="a0eb0f08" size-in-bits="64" id="7408d286" />
<pointer-type-def type-id="a6c45d85" size-in-bits="64" id="361f7a7d" />
<pointer-type-def type-id="3ff5601b" size-in-bits="64" id="4aafb922" />
<pointer-type-def type-id="9da381c4" size-in-bits="64" id="cb785ebf" />
<pointer-type-def type-id="b59d7dce" size-in-bits="64" id="78c01427" />
<pointer-type-def type-id="5bb13388" size-in-bits="64" id="27cdcfaa" />
<pointer-type-def type-id="ef263cff" size-in-bits="64" id="b12e17ab" />
<pointer-type-def type-id="f9dee850" size-in-bits="64" id="f0e259b2" />
<pointer-type-def type-id="6abbff9a" size-in-bits="64" id="62babdd4" />
<pointer-type-def type-id="e9afd920" size-in-bits="64" id="e2ab8d62" />
<pointer-type-def type-id="636d8983" size-in-bits="64" id="38743347" />
<pointer-type-def type-id="27b3c7ae" size-in-bits="64" id="1f07db10" />
<pointer-type-def type-id="fb63b77f" size-in-bits="64" id="647939db" />
<pointer-type-def type-id="2c251d7c" size-in-bits="64" id="2bf45cb6" />
<pointer-type-def type-id="1247c814" size-in-bits="64" id="f88949fe" />
<pointer-type-def type-id="20b53e56" size-in-bits="64" id="5dae6d08" />
<pointer-type-def type-id="a1655bcd" size-in-bits="64" id="9bab1fd1" />
<pointer-type-def type-id="114c0eb8" size-in-bits="64" id="e182c212" />
<pointer-type-def type-id="a0fc5a9f" size-in-bits="64" id="7be9401b" />
<pointer-type-def type-id="1ab22ff3" size-in-bits="64" id="869c9aaf" />
<pointer-type-def type-id="9a7ed04f" size-in-bits="64" id="eb790803" />
<pointer-type-def type-id="c0d3527b" size-in-bits="64" id="195c060f" />
<pointer-type-def type-id="0943eba2" size-in-bits="64" id="f6b24de4" />
<pointer-type-def type-id="8f92235e" size-in-bits="64" id="90421557" />
<pointer-type-def type-id="9c313c2d" size-in-bits="64" id="5d6479ae" />
<pointer-type-def type-id="c5c76c9c" size-in-bits="64" id="b7f9d8e6" />
<pointer-type-def type-id="a45fc9e0" size-in-bits="64" id="7f8b4dc2" />
<pointer-type-def type-id="0fa7c044" size-in-bits="64" id="5cd22a16" />
<pointer-type-def type-id="c039af2e" size-in-bits="64" id="debb4ee8" />
<pointer-type-def type-id="65c9a2a8" size-in-bits="64" id="1f6ac5aa" />
<pointer-type-def type-id="48b5725f" size-in-bits="64" id="eaa32e2f" />
<pointer-type-def type-id="3b757b4a" size-in-bits="64" id="0bc7c9b4" />
<pointer-type-def type-id="9f425bc3" size-in-bits="64" id="27d33637" />
<pointer-type-def type-id="eaa32e2f" size-in-bits="64" id="63e171df" />
<pointer-type-def type-id="3338df84" size-in-bits="64" id="aaaaee72" />
<pointer-type-def type-id="135c0939" size-in-bits="64" id="f57d7b31" />
<pointer-type-def type-id="c9f1d7ab" size-in-bits="64" id="49729c58" />
<pointer-type-def type-id="46c1efcb" size-in-bits="64" id="d37246ab" />
<pointer-type-def type-id="e537e9bb" size-in-bits="64" id="c042167b" />
<pointer-type-def type-id="e606df90" size-in-bits="64" id="b34b3f16" />
<pointer-type-def type-id="18c08e79" size-in-bits="64" id="b34b3f17" />
<pointer-type-def type-id="8311a62b" size-in-bits="64" id="320c9d2b" />
<pointer-type-def type-id="e5f259ae" size-in-bits="64" id="f8670ef5" />
<pointer-type-def type-id="3b41a3cf" size-in-bits="64" id="e2aab644" />
<pointer-type-def type-id="3297c5fd" size-in-bits="64" id="7563d5dd" />
<pointer-type-def type-id="c99291bc" size-in-bits="64" id="7563d5de" />
<pointer-type-def type-id="33e54769" size-in-bits="64" id="204b1734" />
<pointer-type-def type-id="7c208958" size-in-bits="64" id="aace1f6e" />
<pointer-type-def type-id="fa8df22f" size-in-bits="64" id="aace1f6f" />
<pointer-type-def type-id="9d6105cd" size-in-bits="64" id="13f38ea0" />
<pointer-type-def type-id="020f7eb3" size-in-bits="64" id="bfe1e453" />
<pointer-type-def type-id="d3e5dac8" size-in-bits="64" id="e22ac6a5" />
<pointer-type-def type-id="98e285ba" size-in-bits="64" id="ea08e7af" />
<pointer-type-def type-id="f5b2fe54" size-in-bits="64" id="2f3eae02" />
<pointer-type-def type-id="c50ed2ab" size-in-bits="64" id="2f3eae03" />
<pointer-type-def type-id="35d71af6" size-in-bits="64" id="305357dc" />
<pointer-type-def type-id="55d2eb4a" size-in-bits="64" id="4bf940f8" />
<pointer-type-def type-id="ec533457" size-in-bits="64" id="d961695f" />
<pointer-type-def type-id="d2d1c535" size-in-bits="64" id="df793392" />
<pointer-type-def type-id="289b3439" size-in-bits="64" id="038adc74" />
<qualified-type-def type-id="038adc74" const="yes" id="d201b33f" />
<pointer-type-def type-id="d201b33f" size-in-bits="64" id="adacea0f" />
<pointer-type-def type-id="5dd21320" size-in-bits="64" id="77a886d6" />
<pointer-type-def type-id="73b7c117" size-in-bits="64" id="2eaaacdf" />
<pointer-type-def type-id="dc90848a" size-in-bits="64" id="2eaaace0" />
<pointer-type-def type-id="cbe4e898" size-in-bits="64" id="e43597f1" />
<pointer-type-def type-id="1a015f97" size-in-bits="64" id="65cd73bf" />
<pointer-type-def type-id="2d3b7052" size-in-bits="64" id="68e56470" />
<pointer-type-def type-id="1fbd491a" size-in-bits="64" id="4ebec9d8" />
<pointer-type-def type-id="846652cb" size-in-bits="64" id="ab976f2b" />
<pointer-type-def type-id="cfa2d2a2" size-in-bits="64" id="ab976f2c" />
<pointer-type-def type-id="a61fd63d" size-in-bits="64" id="67e61c2e" />
<pointer-type-def type-id="a4a22627" size-in-bits="64" id="e39f38fa" />
<pointer-type-def type-id="83daa7f1" size-in-bits="64" id="19eed219" />
<pointer-type-def type-id="d352af11" size-in-bits="64" id="4ee32359" />
<pointer-type-def type-id="ccfd1f1f" size-in-bits="64" id="2a021317" />
<pointer-type-def type-id="6f44d1f2" size-in-bits="64" id="d1fc1820" />
<pointer-type-def type-id="884ec27b" size-in-bits="64" id="d1fc1821" />
<pointer-type-def type-id="657d0d9c" size-in-bits="64" id="31e81bfa" />
<pointer-type-def type-id="99d3d000" size-in-bits="64" id="ea8d097f" />
<pointer-type-def type-id="26034863" size-in-bits="64" id="f325ed53" />
<pointer-type-def type-id="ab372356" size-in-bits="64" id="8675c42c" />
<pointer-type-def type-id="350281f4" size-in-bits="64" id="f3a91499" />
<pointer-type-def type-id="1f355461" size-in-bits="64" id="24ec199c" />
<pointer-type-def type-id="07f685ca" size-in-bits="64" id="c7851918" />
<pointer-type-def type-id="0e955f02" size-in-bits="64" id="14585d90" />
<pointer-type-def type-id="1fa74d71" size-in-bits="64" id="14585d91" />
<pointer-type-def type-id="317c9c2e" size-in-bits="64" id="78fb21e9" />
<pointer-type-def type-id="f5d023d2" size-in-bits="64" id="eadba190" />
<pointer-type-def type-id="f310f462" size-in-bits="64" id="3daf3fe0" />
<pointer-type-def type-id="04690a3f" size-in-bits="64" id="4dc136b7" />
<pointer-type-def type-id="4999bfe6" size-in-bits="64" id="fbcf96f7" />
<pointer-type-def type-id="b56d1993" size-in-bits="64" id="2b909b53" />
<pointer-type-def type-id="850f2cff" size-in-bits="64" id="d4dd73b8" />
<pointer-type-def type-id="272f6fa3" size-in-bits="64" id="421dd303" />
<pointer-type-def type-id="9e8d2760" size-in-bits="64" id="421dd304" />
<pointer-type-def type-id="97e2240c" size-in-bits="64" id="2aa52d15" />
<pointer-type-def type-id="2b2e34c1" size-in-bits="64" id="832a310e" />
<pointer-type-def type-id="9bb9126a" size-in-bits="64" id="d15f91bf" />
<pointer-type-def type-id="81b38ea4" size-in-bits="64" id="842991d2" />
<pointer-type-def type-id="95e224cf" size-in-bits="64" id="197167c7" />
<pointer-type-def type-id="d264b5fa" size-in-bits="64" id="7eb61058" />
<pointer-type-def type-id="5cd81daf" size-in-bits="64" id="8b30aaa7" />
<pointer-type-def type-id="c15528ef" size-in-bits="64" id="3c8587b2" />
<pointer-type-def type-id="ed8f971e" size-in-bits="64" id="f823c5eb" />
<pointer-type-def type-id="bc5b081b" size-in-bits="64" id="a626f238" />
<pointer-type-def type-id="e640f79b" size-in-bits="64" id="036e23cb" />
<pointer-type-def type-id="ebf2025b" size-in-bits="64" id="a7d14beb" />
<pointer-type-def type-id="23dfc3a3" size-in-bits="64" id="2bf92d63" />
<pointer-type-def type-id="138c513a" size-in-bits="64" id="4558a068" />
<pointer-type-def type-id="783be890" size-in-bits="64" id="99680019" />
<pointer-type-def type-id="a74a1b92" size-in-bits="64" id="dbcfda50" />
<pointer-type-def type-id="488f8624" size-in-bits="64" id="6365a232" />
<pointer-type-def type-id="c9805787" size-in-bits="64" id="1d1b184f" />
<pointer-type-def type-id="de5519a3" size-in-bits="64" id="09e033f3" />
<pointer-type-def type-id="18a04c3e" size-in-bits="64" id="09e033f4" />
<pointer-type-def type-id="a77bd33d" size-in-bits="64" id="c6a1651d" />
<pointer-type-def type-id="ce8dafc8" size-in-bits="64" id="c6a1651e" />
<pointer-type-def type-id="a1003a84" size-in-bits="64" id="3a31bac1" />
<pointer-type-def type-id="e4f78bae" size-in-bits="64" id="afad2a9d" />
<pointer-type-def type-id="e2fe5dd8" size-in-bits="64" id="6fea53a3" />
<pointer-type-def type-id="3380ca49" size-in-bits="64" id="b192e8a1" />
<pointer-type-def type-id="bb81c52c" size-in-bits="64" id="078650ca" />
<pointer-type-def type-id="5736b834" size-in-bits="64" id="b9472ac9" />
<pointer-type-def type-id="f81d3bcd" size-in-bits="64" id="b14b62cd" />
<pointer-type-def type-id="fa8a9c8e" size-in-bits="64" id="b14b62ce" />
<pointer-type-def type-id="385fc664" size-in-bits="64" id="8ca0d392" />
<pointer-type-def type-id="fe0315e3" size-in-bits="64" id="27e868c3" />
<pointer-type-def type-id="d04d7bc8" size-in-bits="64" id="d6f2904f" />
<pointer-type-def type-id="b1360ce6" size-in-bits="64" id="b11d07bc" />
<pointer-type-def type-id="f110466c" size-in-bits="64" id="a815837f" />
<pointer-type-def type-id="35c73866" size-in-bits="64" id="32d8bcac" />
<pointer-type-def type-id="83f09521" size-in-bits="64" id="da2ac178" />
<pointer-type-def type-id="7c970f93" size-in-bits="64" id="6af60fdc" />
<pointer-type-def type-id="8e62c6af" size-in-bits="64" id="07c20547" />
<pointer-type-def type-id="f0b76c8f" size-in-bits="64" id="d91dd2e7" />
<pointer-type-def type-id="8b4c05ee" size-in-bits="64" id="0aa00bc4" />
<pointer-type-def type-id="cd99ece9" size-in-bits="64" id="b63394d1" />
<pointer-type-def type-id="41c8e018" size-in-bits="64" id="b63394d2" />
<pointer-type-def type-id="8a333df8" size-in-bits="64" id="31a9600d" />
<pointer-type-def type-id="f3713103" size-in-bits="64" id="f199c613" />
<pointer-type-def type-id="0454544a" size-in-bits="64" id="f199c614" />
<pointer-type-def type-id="f953a233" size-in-bits="64" id="5881bf23" />
<pointer-type-def type-id="c67ee459" size-in-bits="64" id="e384f8a1" />
<pointer-type-def type-id="db0cabc0" size-in-bits="64" id="92f8d4e6" />
<pointer-type-def type-id="28c32195" size-in-bits="64" id="92f8d4e7" />
<pointer-type-def type-id="54b18d73" size-in-bits="64" id="0ad1d78a" />
<pointer-type-def type-id="9fe50824" size-in-bits="64" id="608b982f" />
<pointer-type-def type-id="5065408c" size-in-bits="64" id="efe9ff61" />
<pointer-type-def type-id="d470704a" size-in-bits="64" id="5b49caf8" />
<pointer-type-def type-id="049544ba" size-in-bits="64" id="c382be68" />
<pointer-type-def type-id="5cc617c1" size-in-bits="64" id="5d34f622" />
<pointer-type-def type-id="b7da37a9" size-in-bits="64" id="461f41d1" />
<pointer-type-def type-id="2367f014" size-in-bits="64" id="461f41d2" />
<pointer-type-def type-id="8cd83854" size-in-bits="64" id="6fb470c2" />
<pointer-type-def type-id="ef316a9d" size-in-bits="64" id="4db5b8dd" />
<pointer-type-def type-id="b2a2f87c" size-in-bits="64" id="4db5b8de" />
<pointer-type-def type-id="b22f503d" size-in-bits="64" id="197c7e96" />
<pointer-type-def type-id="8fe15b5d" size-in-bits="64" id="514562bd" />
<pointer-type-def type-id="a9302ef9" size-in-bits="64" id="fefe6441" />
<pointer-type-def type-id="a52bab7f" size-in-bits="64" id="2b68fbe7" />
<pointer-type-def type-id="bf3688b4" size-in-bits="64" id="d635d682" />
<pointer-type-def type-id="4f9e08dc" size-in-bits="64" id="a47fa2ea" />
<pointer-type-def type-id="875f0112" size-in-bits="64" id="83801df0" />
<pointer-type-def type-id="1edac631" size-in-bits="64" id="3945b1e4" />
<pointer-type-def type-id="80d0dcf6" size-in-bits="64" id="e232d94c" />
<pointer-type-def type-id="c92e8a5f" size-in-bits="64" id="bff3281a" />
<pointer-type-def type-id="b93dbe2b" size-in-bits="64" id="df5e736b" />
<pointer-type-def type-id="5fc6fb1e" size-in-bits="64" id="df5e736c" />
<pointer-type-def type-id="773f8eba" size-in-bits="64" id="25e02f28" />
<pointer-type-def type-id="eaa01c99" size-in-bits="64" id="25e02f29" />
<pointer-type-def type-id="10721b5d" size-in-bits="64" id="f67bec2e" />
<pointer-type-def type-id="4bc3a7ea" size-in-bits="64" id="f67bec2d" />
<pointer-type-def type-id="11a0c96a" size-in-bits="64" id="2275aca8" />
<pointer-type-def type-id="de00d5db" size-in-bits="64" id="2275aca9" />
<pointer-type-def type-id="70db33b2" size-in-bits="64" id="d2f0a737" />
<pointer-type-def type-id="3688954b" size-in-bits="64" id="3ee09976" />
<pointer-type-def type-id="f20e8e10" size-in-bits="64" id="caccff19" />
<pointer-type-def type-id="08b93c72" size-in-bits="64" id="d7771750" />
<pointer-type-def type-id="d48302e5" size-in-bits="64" id="0bb4be55" />
<pointer-type-def type-id="c4d72e31" size-in-bits="64" id="71f4dce9" />
<pointer-type-def type-id="75938edf" size-in-bits="64" id="90d5abda" />
<pointer-type-def type-id="4828f5f1" size-in-bits="64" id="0fb8edb9" />
<pointer-type-def type-id="ed60a482" size-in-bits="64" id="f2dd3c1f" />
<pointer-type-def type-id="a4fdf75b" size-in-bits="64" id="b7fc5b32" />
<pointer-type-def type-id="491aafa7" size-in-bits="64" id="a77fa4e0" />
<pointer-type-def type-id="2d3623bd" size-in-bits="64" id="dd986ccd" />
<pointer-type-def type-id="bd606cc9" size-in-bits="64" id="6db65191" />
<pointer-type-def type-id="c226a9ea" size-in-bits="64" id="483180f8" />
<pointer-type-def type-id="c74591d8" size-in-bits="64" id="1f7c695e" />
<pointer-type-def type-id="0fe20465" size-in-bits="64" id="3a487455" />
<pointer-type-def type-id="3b9e9bb9" size-in-bits="64" id="dde83198" />
<pointer-type-def type-id="f6f286ab" size-in-bits="64" id="3c380bbb" />
<class-decl name="weft_archive" is-struct="yes" visibility="default" is-declaration-only="yes" id="5cb6681a" />
<class-decl name="weft_buffer" is-struct="yes" visibility="default" is-declaration-only="yes" id="7494511e" />
<class-decl name="weft_chat" is-struct="yes" visibility="default" is-declaration-only="yes" id="0627e282" />
<class-decl name="weft_chat_template" is-struct="yes" visibility="default" is-declaration-only="yes" id="b1efabe5" />
<class-decl name="weft_context" is-struct="yes" visibility="default" is-declaration-only="yes" id="b07b9667" />
<class-decl name="weft_decoder" is-struct="yes" visibility="default" is-declaration-only="yes" id="8cf42934" />
<class-decl name="weft_device" is-struct="yes" visibility="default" is-declaration-only="yes" id="37cbaa4e" />
<class-decl name="weft_embedder" is-struct="yes" visibility="default" is-declaration-only="yes" id="80b22cec" />
<class-decl name="weft_gguf" is-struct="yes" visibility="default" is-declaration-only="yes" id="bb2209a1" />
<class-decl name="weft_gguf_writer" is-struct="yes" visibility="default" is-declaration-only="yes" id="6f5c8495" />
<class-decl name="weft_graph" is-struct="yes" visibility="default" is-declaration-only="yes" id="78f58298" />
<class-decl name="weft_group" is-struct="yes" visibility="default" is-declaration-only="yes" id="8f9f8ef7" />
<class-decl name="weft_model" is-struct="yes" visibility="default" is-declaration-only="yes" id="30356f51" />
<class-decl name="weft_npy" is-struct="yes" visibility="default" is-declaration-only="yes" id="7961f8c9" />
<class-decl name="weft_npy_writer" is-struct="yes" visibility="default" is-declaration-only="yes" id="ff582fad" />
<class-decl name="weft_placer" is-struct="yes" visibility="default" is-declaration-only="yes" id="156c7517" />
<class-decl name="weft_plan" is-struct="yes" visibility="default" is-declaration-only="yes" id="42c1b097" />
<class-decl name="weft_pool" is-struct="yes" visibility="default" is-declaration-only="yes" id="a82d813a" />
<class-decl name="weft_safetensors" is-struct="yes" visibility="default" is-declaration-only="yes" id="90ccbc29" />
<class-decl name="weft_sampler" is-struct="yes" visibility="default" is-declaration-only="yes" id="b1afcc14" />
<class-decl name="weft_session" is-struct="yes" visibility="default" is-declaration-only="yes" id="16961bc0" />
<class-decl name="weft_tokenizer" is-struct="yes" visibility="default" is-declaration-only="yes" id="d9ced9f1" />
<class-decl name="weft_validator" is-struct="yes" visibility="default" is-declaration-only="yes" id="27e18fb2" />
<class-decl name="weft_worker" is-struct="yes" visibility="default" is-declaration-only="yes" id="f2ea490a" />
<type-decl name="variadic parameter type" id="2c1145c5" />
<type-decl name="void" id="48b5725f" />
<function-decl name="weft_add" mangled-name="weft_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_add@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_after" mangled-name="weft_after" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_after@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_all_gather" mangled-name="weft_all_gather" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_all_gather@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="1f80a0db" />
<parameter type-id="3ff5601b" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_all_reduce" mangled-name="weft_all_reduce" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_all_reduce@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_allocate" mangled-name="weft_allocate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_allocate@@libweft.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="eaa32e2f" />
</function-decl>
<function-decl name="weft_arange" mangled-name="weft_arange" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_arange@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="973c0c6b" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_archive_close" mangled-name="weft_archive_close" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_archive_close@@libweft.so.0.WEFT_0">
<parameter type-id="49729c58" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_archive_complete" mangled-name="weft_archive_complete" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_archive_complete@@libweft.so.0.WEFT_0">
<parameter type-id="9b0818e3" />
<parameter type-id="de00d5db" />
<parameter type-id="e3cc9bf9" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="b34b3f17" />
</function-decl>
<function-decl name="weft_archive_describe" mangled-name="weft_archive_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_archive_describe@@libweft.so.0.WEFT_0">
<parameter type-id="9b0818e3" />
<return type-id="966a41ee" />
</function-decl>
<function-decl name="weft_archive_open" mangled-name="weft_archive_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_archive_open@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="b29385a8" />
<parameter type-id="d1fc1821" />
<return type-id="49729c58" />
</function-decl>
<function-decl name="weft_archive_open_memory" mangled-name="weft_archive_open_memory" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_archive_open_memory@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="80f4b756" />
<parameter type-id="b29385a8" />
<parameter type-id="d1fc1821" />
<return type-id="49729c58" />
</function-decl>
<function-decl name="weft_archive_save" mangled-name="weft_archive_save" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_archive_save@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="959bb501" />
<parameter type-id="b91f0757" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_argmax" mangled-name="weft_argmax" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_argmax@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_arguments_free" mangled-name="weft_arguments_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_arguments_free@@libweft.so.0.WEFT_0">
<parameter type-id="b34b3f17" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_attention" mangled-name="weft_attention" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_attention@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="d4e1dab4" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_begin_layer" mangled-name="weft_begin_layer" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_begin_layer@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_binary" mangled-name="weft_binary" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_binary@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="abd4b963" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_broadcast" mangled-name="weft_broadcast" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_broadcast@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="7f8f309c" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_buffer_bytes" mangled-name="weft_buffer_bytes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_bytes@@libweft.so.0.WEFT_0">
<parameter type-id="f3cca329" />
<return type-id="9c313c2d" />
</function-decl>
<function-decl name="weft_buffer_copy" mangled-name="weft_buffer_copy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_copy@@libweft.so.0.WEFT_0">
<parameter type-id="204b1734" />
<parameter type-id="9c313c2d" />
<parameter type-id="204b1734" />
<parameter type-id="9c313c2d" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_buffer_fill" mangled-name="weft_buffer_fill" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_fill@@libweft.so.0.WEFT_0">
<parameter type-id="204b1734" />
<parameter type-id="9c313c2d" />
<parameter type-id="b96825af" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_buffer_import" mangled-name="weft_buffer_import" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_import@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="204b1734" />
</function-decl>
<function-decl name="weft_buffer_new" mangled-name="weft_buffer_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_new@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="204b1734" />
</function-decl>
<function-decl name="weft_buffer_read" mangled-name="weft_buffer_read" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_read@@libweft.so.0.WEFT_0">
<parameter type-id="204b1734" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_buffer_release" mangled-name="weft_buffer_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_release@@libweft.so.0.WEFT_0">
<parameter type-id="204b1734" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_buffer_retain" mangled-name="weft_buffer_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_retain@@libweft.so.0.WEFT_0">
<parameter type-id="204b1734" />
<return type-id="204b1734" />
</function-decl>
<function-decl name="weft_buffer_write" mangled-name="weft_buffer_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_buffer_write@@libweft.so.0.WEFT_0">
<parameter type-id="204b1734" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_cancel" mangled-name="weft_cancel" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_cancel@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_cast" mangled-name="weft_cast" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_cast@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="973c0c6b" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_chat_clear" mangled-name="weft_chat_clear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_clear@@libweft_llm.so.0.WEFT_0">
<parameter type-id="13f38ea0" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_chat_encode" mangled-name="weft_chat_encode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_encode@@libweft_llm.so.0.WEFT_0">
<parameter type-id="34464a36" />
<parameter type-id="d263d420" />
<parameter type-id="b59d7dce" />
<parameter type-id="e7dfef74" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="4aafb922" />
</function-decl>
<function-decl name="weft_chat_family" mangled-name="weft_chat_family" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_family@@libweft_llm.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_chat_free" mangled-name="weft_chat_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="13f38ea0" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_chat_messages" mangled-name="weft_chat_messages" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_messages@@libweft_llm.so.0.WEFT_0">
<parameter type-id="b12c0b75" />
<parameter type-id="78c01427" />
<return type-id="d263d420" />
</function-decl>
<function-decl name="weft_chat_new" mangled-name="weft_chat_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="34464a36" />
<parameter type-id="405bee66" />
<parameter type-id="d1fc1821" />
<return type-id="13f38ea0" />
</function-decl>
<function-decl name="weft_chat_render" mangled-name="weft_chat_render" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_render@@libweft_llm.so.0.WEFT_0">
<parameter type-id="34464a36" />
<parameter type-id="d263d420" />
<parameter type-id="b59d7dce" />
<parameter type-id="e7dfef74" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="26a90f95" />
</function-decl>
<function-decl name="weft_chat_say" mangled-name="weft_chat_say" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_say@@libweft_llm.so.0.WEFT_0">
<parameter type-id="13f38ea0" />
<parameter type-id="80f4b756" />
<parameter type-id="b59d7dce" />
<parameter type-id="92f8d4e7" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_chat_template_family" mangled-name="weft_chat_template_family" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_template_family@@libweft_llm.so.0.WEFT_0">
<parameter type-id="34464a36" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_chat_template_free" mangled-name="weft_chat_template_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_template_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="e22ac6a5" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_chat_template_new" mangled-name="weft_chat_template_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_chat_template_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="e22ac6a5" />
</function-decl>
<function-decl name="weft_check_mapped_files" mangled-name="weft_check_mapped_files" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_check_mapped_files@@libweft.so.0.WEFT_0">
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_check_piece" mangled-name="weft_check_piece" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_check_piece@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="c52af6d0" />
<parameter type-id="5d6479ae" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_clamp" mangled-name="weft_clamp" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_clamp@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="a0eb0f08" />
<parameter type-id="a0eb0f08" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_concat" mangled-name="weft_concat" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_concat@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_context_cancel" mangled-name="weft_context_cancel" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_context_cancel@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_context_decode" mangled-name="weft_context_decode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_context_decode@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="8a468437" />
<parameter type-id="b59d7dce" />
<parameter type-id="361f7a7d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_context_describe" mangled-name="weft_context_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_context_describe@@libweft_llm.so.0.WEFT_0">
<parameter type-id="cf4e5e20" />
<return type-id="fba68403" />
</function-decl>
<function-decl name="weft_context_free" mangled-name="weft_context_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_context_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_context_new" mangled-name="weft_context_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_context_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="99680019" />
<parameter type-id="b91723d3" />
<parameter type-id="d1fc1821" />
<return type-id="ea08e7af" />
</function-decl>
<function-decl name="weft_context_plan" mangled-name="weft_context_plan" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_context_plan@@libweft_llm.so.0.WEFT_0">
<parameter type-id="cf4e5e20" />
<return type-id="0bdb8342" />
</function-decl>
<function-decl name="weft_convolve" mangled-name="weft_convolve" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_convolve@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="55a2a668" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_convolve_transposed" mangled-name="weft_convolve_transposed" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_convolve_transposed@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="55a2a668" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_cpu_count" mangled-name="weft_cpu_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_cpu_count@@libweft.so.0.WEFT_0">
<return type-id="95e97e5e" />
</function-decl>
<function-decl name="weft_decoder_finish" mangled-name="weft_decoder_finish" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_decoder_finish@@libweft_llm.so.0.WEFT_0">
<parameter type-id="df793392" />
<parameter type-id="78c01427" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_decoder_free" mangled-name="weft_decoder_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_decoder_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="df793392" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_decoder_new" mangled-name="weft_decoder_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_decoder_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<parameter type-id="0f843ece" />
<parameter type-id="d1fc1821" />
<return type-id="df793392" />
</function-decl>
<function-decl name="weft_decoder_push" mangled-name="weft_decoder_push" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_decoder_push@@libweft_llm.so.0.WEFT_0">
<parameter type-id="df793392" />
<parameter type-id="3ff5601b" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_dequantize" mangled-name="weft_dequantize" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_dequantize@@libweft.so.0.WEFT_0">
<parameter type-id="973c0c6b" />
<parameter type-id="eaa32e2f" />
<parameter type-id="361f7a7d" />
<parameter type-id="9da381c4" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_describe_node" mangled-name="weft_describe_node" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_describe_node@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="ad6f34f0" />
<parameter type-id="c6a1651e" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_device_automatic" mangled-name="weft_device_automatic" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_automatic@@libweft.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<parameter type-id="2eaaace0" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_device_count" mangled-name="weft_device_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_count@@libweft.so.0.WEFT_0">
<return type-id="b59d7dce" />
</function-decl>
<function-decl name="weft_device_describe" mangled-name="weft_device_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_describe@@libweft.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<parameter type-id="2eaaace0" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_device_driver" mangled-name="weft_device_driver" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_driver@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="63e171df" />
<return type-id="96f5cf9f" />
</function-decl>
<function-decl name="weft_device_find" mangled-name="weft_device_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_find@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="2eaaace0" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_device_kind_name" mangled-name="weft_device_kind_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_kind_name@@libweft.so.0.WEFT_0">
<parameter type-id="312eea24" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_device_open" mangled-name="weft_device_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_open@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="a08193d2" />
<parameter type-id="d1fc1821" />
<return type-id="038adc74" />
</function-decl>
<function-decl name="weft_device_query" mangled-name="weft_device_query" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_query@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="2eaaace0" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_device_release" mangled-name="weft_device_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_release@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_device_retain" mangled-name="weft_device_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_device_retain@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<return type-id="038adc74" />
</function-decl>
<function-decl name="weft_dim_add" mangled-name="weft_dim_add" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_dim_add@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="1f80a0db" />
</function-decl>
<function-decl name="weft_dim_div" mangled-name="weft_dim_div" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_dim_div@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="1f80a0db" />
<parameter type-id="9da381c4" />
<return type-id="1f80a0db" />
</function-decl>
<function-decl name="weft_dim_mul" mangled-name="weft_dim_mul" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_dim_mul@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="1f80a0db" />
</function-decl>
<function-decl name="weft_dim_sub" mangled-name="weft_dim_sub" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_dim_sub@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="1f80a0db" />
</function-decl>
<function-decl name="weft_div" mangled-name="weft_div" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_div@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_driver_count" mangled-name="weft_driver_count" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_driver_count@@libweft.so.0.WEFT_0">
<return type-id="b59d7dce" />
</function-decl>
<function-decl name="weft_driver_describe" mangled-name="weft_driver_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_driver_describe@@libweft.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<parameter type-id="ab976f2c" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_driver_find" mangled-name="weft_driver_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_driver_find@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="ab976f2c" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_driver_register" mangled-name="weft_driver_register" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_driver_register@@libweft.so.0.WEFT_0">
<parameter type-id="0fbd9ee1" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_driver_rescan" mangled-name="weft_driver_rescan" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_driver_rescan@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_embed" mangled-name="weft_embed" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_embed@@libweft_llm.so.0.WEFT_0">
<parameter type-id="e39f38fa" />
<parameter type-id="87de3fc9" />
<parameter type-id="b59d7dce" />
<parameter type-id="361f7a7d" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_embedder_describe" mangled-name="weft_embedder_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_embedder_describe@@libweft_llm.so.0.WEFT_0">
<parameter type-id="3e2d6187" />
<return type-id="db99796a" />
</function-decl>
<function-decl name="weft_embedder_free" mangled-name="weft_embedder_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_embedder_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="e39f38fa" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_embedder_new" mangled-name="weft_embedder_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_embedder_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="99680019" />
<parameter type-id="1a3ec7a4" />
<parameter type-id="d1fc1821" />
<return type-id="e39f38fa" />
</function-decl>
<function-decl name="weft_evaluate" mangled-name="weft_evaluate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_evaluate@@libweft.so.0.WEFT_0">
<parameter type-id="b05924ad" />
<parameter type-id="b59d7dce" />
<parameter type-id="505bed1a" />
<parameter type-id="cb785ebf" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_expert_linear" mangled-name="weft_expert_linear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_expert_linear@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_fail" mangled-name="weft_fail" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_fail@@libweft.so.0.WEFT_0">
<parameter type-id="d1fc1821" />
<parameter type-id="647ef825" />
<parameter type-id="80f4b756" />
<parameter is-variadic="yes" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_free" mangled-name="weft_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_free@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_full" mangled-name="weft_full" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_full@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="973c0c6b" />
<parameter type-id="7f8f309c" />
<parameter type-id="a0eb0f08" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_gather" mangled-name="weft_gather" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gather@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_gather_rows" mangled-name="weft_gather_rows" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gather_rows@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_gelu" mangled-name="weft_gelu" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gelu@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_generate" mangled-name="weft_generate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_generate@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="1f526493" />
<parameter type-id="b59d7dce" />
<parameter type-id="609d32e1" />
<parameter type-id="14585d91" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_close" mangled-name="weft_gguf_close" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_close@@libweft.so.0.WEFT_0">
<parameter type-id="78fb21e9" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_gguf_describe" mangled-name="weft_gguf_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_describe@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<return type-id="3e4ccef7" />
</function-decl>
<function-decl name="weft_gguf_find" mangled-name="weft_gguf_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_find@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<return type-id="25153d6e" />
</function-decl>
<function-decl name="weft_gguf_find_tensor" mangled-name="weft_gguf_find_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_find_tensor@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<return type-id="b7568550" />
</function-decl>
<function-decl name="weft_gguf_float_at" mangled-name="weft_gguf_float_at" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_float_at@@libweft.so.0.WEFT_0">
<parameter type-id="25153d6e" />
<parameter type-id="b59d7dce" />
<parameter type-id="7408d286" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_gguf_get_flag" mangled-name="weft_gguf_get_flag" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_get_flag@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="067a6502" />
<parameter type-id="d8e6b335" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_get_float" mangled-name="weft_gguf_get_float" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_get_float@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="067a6502" />
<parameter type-id="7408d286" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_get_integer" mangled-name="weft_gguf_get_integer" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_get_integer@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="067a6502" />
<parameter type-id="9da381c4" />
<parameter type-id="9da381c4" />
<parameter type-id="cb785ebf" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_get_numbers" mangled-name="weft_gguf_get_numbers" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_get_numbers@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="067a6502" />
<parameter type-id="421dd304" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_get_string" mangled-name="weft_gguf_get_string" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_get_string@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="067a6502" />
<parameter type-id="7d3cd834" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_get_strings" mangled-name="weft_gguf_get_strings" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_get_strings@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="067a6502" />
<parameter type-id="10652cda" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_integer_at" mangled-name="weft_gguf_integer_at" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_integer_at@@libweft.so.0.WEFT_0">
<parameter type-id="25153d6e" />
<parameter type-id="b59d7dce" />
<parameter type-id="cb785ebf" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_gguf_nearest_type" mangled-name="weft_gguf_nearest_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_nearest_type@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<return type-id="60014dee" />
</function-decl>
<function-decl name="weft_gguf_open" mangled-name="weft_gguf_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_open@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="78fb21e9" />
</function-decl>
<function-decl name="weft_gguf_open_header" mangled-name="weft_gguf_open_header" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_open_header@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="80f4b756" />
<parameter type-id="1dd6c10d" />
<parameter type-id="d1fc1821" />
<return type-id="78fb21e9" />
</function-decl>
<function-decl name="weft_gguf_open_memory" mangled-name="weft_gguf_open_memory" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_open_memory@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="78fb21e9" />
</function-decl>
<function-decl name="weft_gguf_open_shards" mangled-name="weft_gguf_open_shards" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_open_shards@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="78fb21e9" />
</function-decl>
<function-decl name="weft_gguf_quantize" mangled-name="weft_gguf_quantize" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_quantize@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="80f4b756" />
<parameter type-id="80f4b756" />
<parameter type-id="0c850701" />
<parameter type-id="b63394d2" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_read_tensor" mangled-name="weft_gguf_read_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_read_tensor@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="b7568550" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_tensor_type_name" mangled-name="weft_gguf_tensor_type_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_tensor_type_name@@libweft.so.0.WEFT_0">
<parameter type-id="973c0c6b" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_gguf_tensors" mangled-name="weft_gguf_tensors" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_tensors@@libweft.so.0.WEFT_0">
<parameter type-id="57d5d3dc" />
<parameter type-id="2275aca9" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_type_name" mangled-name="weft_gguf_type_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_type_name@@libweft.so.0.WEFT_0">
<parameter type-id="4c14051b" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_gguf_write" mangled-name="weft_gguf_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_write@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="397781de" />
<parameter type-id="de00d5db" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_writer_append" mangled-name="weft_gguf_writer_append" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_writer_append@@libweft.so.0.WEFT_0">
<parameter type-id="2aa52d15" />
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_writer_finish" mangled-name="weft_gguf_writer_finish" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_writer_finish@@libweft.so.0.WEFT_0">
<parameter type-id="2aa52d15" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_gguf_writer_free" mangled-name="weft_gguf_writer_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_writer_free@@libweft.so.0.WEFT_0">
<parameter type-id="2aa52d15" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_gguf_writer_new" mangled-name="weft_gguf_writer_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_gguf_writer_new@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="397781de" />
<parameter type-id="de00d5db" />
<parameter type-id="d1fc1821" />
<return type-id="2aa52d15" />
</function-decl>
<function-decl name="weft_graph_decode" mangled-name="weft_graph_decode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_decode@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="832a310e" />
</function-decl>
<function-decl name="weft_graph_encode" mangled-name="weft_graph_encode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_encode@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="eaa32e2f" />
</function-decl>
<function-decl name="weft_graph_excerpt" mangled-name="weft_graph_excerpt" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_excerpt@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="ad6f34f0" />
<parameter type-id="e3cc9bf9" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="832a310e" />
</function-decl>
<function-decl name="weft_graph_expect" mangled-name="weft_graph_expect" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_expect@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="b59d7dce" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_graph_find" mangled-name="weft_graph_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_find@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="80f4b756" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_graph_free" mangled-name="weft_graph_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_free@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_graph_named" mangled-name="weft_graph_named" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_named@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="b59d7dce" />
<parameter type-id="09e033f4" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_graph_new" mangled-name="weft_graph_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_new@@libweft.so.0.WEFT_0">
<return type-id="832a310e" />
</function-decl>
<function-decl name="weft_graph_node" mangled-name="weft_graph_node" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_node@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="b59d7dce" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_graph_status" mangled-name="weft_graph_status" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_status@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_graph_symbol" mangled-name="weft_graph_symbol" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_graph_symbol@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="b59d7dce" />
<parameter type-id="25e02f29" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_group_agree" mangled-name="weft_group_agree" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_agree@@libweft.so.0.WEFT_0">
<parameter type-id="d15f91bf" />
<parameter type-id="647ef825" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_group_all_gather" mangled-name="weft_group_all_gather" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_all_gather@@libweft.so.0.WEFT_0">
<parameter type-id="d15f91bf" />
<parameter type-id="eaa32e2f" />
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="b59d7dce" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_group_all_reduce" mangled-name="weft_group_all_reduce" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_all_reduce@@libweft.so.0.WEFT_0">
<parameter type-id="d15f91bf" />
<parameter type-id="bc47ccdc" />
<parameter type-id="361f7a7d" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_group_broadcast" mangled-name="weft_group_broadcast" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_broadcast@@libweft.so.0.WEFT_0">
<parameter type-id="d15f91bf" />
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_group_describe" mangled-name="weft_group_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_describe@@libweft.so.0.WEFT_0">
<parameter type-id="1585d3b0" />
<return type-id="15c99713" />
</function-decl>
<function-decl name="weft_group_new" mangled-name="weft_group_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_new@@libweft.so.0.WEFT_0">
<parameter type-id="b719d8b6" />
<parameter type-id="d1fc1821" />
<return type-id="d15f91bf" />
</function-decl>
<function-decl name="weft_group_norm" mangled-name="weft_group_norm" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_norm@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="3ff5601b" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="a6c45d85" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_group_open_mpi" mangled-name="weft_group_open_mpi" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_open_mpi@@libweft.so.0.WEFT_0">
<parameter type-id="d1fc1821" />
<return type-id="d15f91bf" />
</function-decl>
<function-decl name="weft_group_release" mangled-name="weft_group_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_release@@libweft.so.0.WEFT_0">
<parameter type-id="d15f91bf" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_group_retain" mangled-name="weft_group_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_group_retain@@libweft.so.0.WEFT_0">
<parameter type-id="d15f91bf" />
<return type-id="d15f91bf" />
</function-decl>
<function-decl name="weft_hub_is_name" mangled-name="weft_hub_is_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_hub_is_name@@libweft_llm.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_hub_resolve" mangled-name="weft_hub_resolve" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_hub_resolve@@libweft_llm.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="ad700c13" />
<parameter type-id="d1fc1821" />
<return type-id="26a90f95" />
</function-decl>
<function-decl name="weft_input" mangled-name="weft_input" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_input@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="973c0c6b" />
<parameter type-id="7f8f309c" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_is_archive" mangled-name="weft_is_archive" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_is_archive@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_key_generate" mangled-name="weft_key_generate" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_key_generate@@libweft_remote.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_label" mangled-name="weft_label" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_label@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_layer_norm" mangled-name="weft_layer_norm" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_layer_norm@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="a6c45d85" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_linear" mangled-name="weft_linear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_linear@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_log" mangled-name="weft_log" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_log@@libweft.so.0.WEFT_0">
<parameter type-id="3478177a" />
<parameter type-id="80f4b756" />
<parameter is-variadic="yes" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_mapped_path" mangled-name="weft_mapped_path" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_mapped_path@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="26a90f95" />
<parameter type-id="b59d7dce" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_matmul" mangled-name="weft_matmul" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_matmul@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_measure_ceilings" mangled-name="weft_measure_ceilings" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_measure_ceilings@@libweft.so.0.WEFT_0">
<parameter type-id="a08193d2" />
<parameter type-id="aace1f6f" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_mix_at" mangled-name="weft_mix_at" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_mix_at@@libweft.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<return type-id="bd86ec5b" />
</function-decl>
<function-decl name="weft_mix_find" mangled-name="weft_mix_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_mix_find@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="bd86ec5b" />
</function-decl>
<function-decl name="weft_model_check_output" mangled-name="weft_model_check_output" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_check_output@@libweft_llm.so.0.WEFT_0">
<parameter type-id="8ee1c05e" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_model_convert" mangled-name="weft_model_convert" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_convert@@libweft_llm.so.0.WEFT_0">
<parameter type-id="8ee1c05e" />
<parameter type-id="80f4b756" />
<parameter type-id="2dde6d97" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_model_describe" mangled-name="weft_model_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_describe@@libweft_llm.so.0.WEFT_0">
<parameter type-id="8ee1c05e" />
<return type-id="8e9c48b5" />
</function-decl>
<function-decl name="weft_model_export" mangled-name="weft_model_export" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_export@@libweft_llm.so.0.WEFT_0">
<parameter type-id="8ee1c05e" />
<parameter type-id="80f4b756" />
<parameter type-id="cb690202" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_model_free" mangled-name="weft_model_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="99680019" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_model_open" mangled-name="weft_model_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_open@@libweft_llm.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="28a1ab55" />
<parameter type-id="d1fc1821" />
<return type-id="99680019" />
</function-decl>
<function-decl name="weft_model_plan" mangled-name="weft_model_plan" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_plan@@libweft_llm.so.0.WEFT_0">
<parameter type-id="99680019" />
<parameter type-id="b91723d3" />
<parameter type-id="2f3eae03" />
<parameter type-id="d1fc1821" />
<return type-id="a815837f" />
</function-decl>
<function-decl name="weft_model_tokenizer" mangled-name="weft_model_tokenizer" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_model_tokenizer@@libweft_llm.so.0.WEFT_0">
<parameter type-id="8ee1c05e" />
<parameter type-id="d1fc1821" />
<return type-id="7cbd583e" />
</function-decl>
<function-decl name="weft_mul" mangled-name="weft_mul" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_mul@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_npy_close" mangled-name="weft_npy_close" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_close@@libweft.so.0.WEFT_0">
<parameter type-id="3a31bac1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_npy_is_rounded" mangled-name="weft_npy_is_rounded" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_is_rounded@@libweft.so.0.WEFT_0">
<parameter type-id="ee227d7a" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_npy_open" mangled-name="weft_npy_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_open@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="3a31bac1" />
</function-decl>
<function-decl name="weft_npy_open_memory" mangled-name="weft_npy_open_memory" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_open_memory@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="3a31bac1" />
</function-decl>
<function-decl name="weft_npy_tensor" mangled-name="weft_npy_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_tensor@@libweft.so.0.WEFT_0">
<parameter type-id="ee227d7a" />
<return type-id="b7568550" />
</function-decl>
<function-decl name="weft_npy_write" mangled-name="weft_npy_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_write@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="b7568550" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_npy_writer_append" mangled-name="weft_npy_writer_append" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_writer_append@@libweft.so.0.WEFT_0">
<parameter type-id="afad2a9d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_npy_writer_finish" mangled-name="weft_npy_writer_finish" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_writer_finish@@libweft.so.0.WEFT_0">
<parameter type-id="afad2a9d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_npy_writer_free" mangled-name="weft_npy_writer_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_writer_free@@libweft.so.0.WEFT_0">
<parameter type-id="afad2a9d" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_npy_writer_new" mangled-name="weft_npy_writer_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_npy_writer_new@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="b7568550" />
<parameter type-id="d1fc1821" />
<return type-id="afad2a9d" />
</function-decl>
<function-decl name="weft_op_name" mangled-name="weft_op_name" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_op_name@@libweft.so.0.WEFT_0">
<parameter type-id="811c358c" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_output" mangled-name="weft_output" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_output@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="ad6f34f0" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_pad" mangled-name="weft_pad" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pad@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="fc615ac8" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_patches" mangled-name="weft_patches" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_patches@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="973c0c6b" />
<parameter type-id="55a2a668" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_permute" mangled-name="weft_permute" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_permute@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="6d60f45d" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_placer_free" mangled-name="weft_placer_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_placer_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="d6f2904f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_placer_new" mangled-name="weft_placer_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_placer_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="8952f19d" />
<parameter type-id="d1fc1821" />
<return type-id="d6f2904f" />
</function-decl>
<function-decl name="weft_placer_plan" mangled-name="weft_placer_plan" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_placer_plan@@libweft_llm.so.0.WEFT_0">
<parameter type-id="d6f2904f" />
<parameter type-id="959bb501" />
<parameter type-id="1508c4b1" />
<parameter type-id="d1fc1821" />
<return type-id="a815837f" />
</function-decl>
<function-decl name="weft_placer_report_unused" mangled-name="weft_placer_report_unused" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_placer_report_unused@@libweft_llm.so.0.WEFT_0">
<parameter type-id="3ff97936" />
<parameter type-id="0bdb8342" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_plan_device" mangled-name="weft_plan_device" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_device@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<parameter type-id="b59d7dce" />
<return type-id="038adc74" />
</function-decl>
<function-decl name="weft_plan_find_port" mangled-name="weft_plan_find_port" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_find_port@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<parameter type-id="80f4b756" />
<return type-id="51497642" />
</function-decl>
<function-decl name="weft_plan_free" mangled-name="weft_plan_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_free@@libweft.so.0.WEFT_0">
<parameter type-id="a815837f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_plan_layer_device" mangled-name="weft_plan_layer_device" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_layer_device@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<parameter type-id="b59d7dce" />
<return type-id="038adc74" />
</function-decl>
<function-decl name="weft_plan_memory" mangled-name="weft_plan_memory" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_memory@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<parameter type-id="b59d7dce" />
<return type-id="1cc97720" />
</function-decl>
<function-decl name="weft_plan_new" mangled-name="weft_plan_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_new@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="1508c4b1" />
<parameter type-id="d1fc1821" />
<return type-id="a815837f" />
</function-decl>
<function-decl name="weft_plan_offload_rows" mangled-name="weft_plan_offload_rows" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_offload_rows@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<return type-id="9da381c4" />
</function-decl>
<function-decl name="weft_plan_port" mangled-name="weft_plan_port" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_port@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<parameter type-id="b59d7dce" />
<return type-id="51497642" />
</function-decl>
<function-decl name="weft_plan_stage" mangled-name="weft_plan_stage" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plan_stage@@libweft.so.0.WEFT_0">
<parameter type-id="0bdb8342" />
<parameter type-id="b59d7dce" />
<parameter type-id="b59d7dce" />
<return type-id="b2bb765f" />
</function-decl>
<function-decl name="weft_plugin_driver" mangled-name="weft_plugin_driver" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_plugin_driver@@libweft_remote.so.0.WEFT_0">
<parameter type-id="90421557" />
<return type-id="0fbd9ee1" />
</function-decl>
<function-decl name="weft_pool_new" mangled-name="weft_pool_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pool_new@@libweft.so.0.WEFT_0">
<parameter type-id="95e97e5e" />
<parameter type-id="d1fc1821" />
<return type-id="da2ac178" />
</function-decl>
<function-decl name="weft_pool_release" mangled-name="weft_pool_release" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pool_release@@libweft.so.0.WEFT_0">
<parameter type-id="da2ac178" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_pool_retain" mangled-name="weft_pool_retain" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pool_retain@@libweft.so.0.WEFT_0">
<parameter type-id="da2ac178" />
<return type-id="da2ac178" />
</function-decl>
<function-decl name="weft_pool_threads" mangled-name="weft_pool_threads" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pool_threads@@libweft.so.0.WEFT_0">
<parameter type-id="a0a59e21" />
<return type-id="95e97e5e" />
</function-decl>
<function-decl name="weft_pool_windows" mangled-name="weft_pool_windows" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_pool_windows@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="c5396dff" />
<parameter type-id="ad6f34f0" />
<parameter type-id="55a2a668" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_quantize" mangled-name="weft_quantize" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_quantize@@libweft.so.0.WEFT_0">
<parameter type-id="973c0c6b" />
<parameter type-id="bc47ccdc" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9da381c4" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_quantize_weighted" mangled-name="weft_quantize_weighted" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_quantize_weighted@@libweft.so.0.WEFT_0">
<parameter type-id="973c0c6b" />
<parameter type-id="bc47ccdc" />
<parameter type-id="bc47ccdc" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9da381c4" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_rearrange" mangled-name="weft_rearrange" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_rearrange@@libweft.so.0.WEFT_0">
<parameter type-id="51497642" />
<parameter type-id="c99291bc" />
<parameter type-id="8654fa99" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_reduce" mangled-name="weft_reduce" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_reduce@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="7f4a2bac" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_relu" mangled-name="weft_relu" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_relu@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_remote_connect" mangled-name="weft_remote_connect" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_remote_connect@@libweft_remote.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="2e5d91b2" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_remote_describe" mangled-name="weft_remote_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_remote_describe@@libweft_remote.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<parameter type-id="f199c614" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_remote_find" mangled-name="weft_remote_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_remote_find@@libweft_remote.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="b59d7dce" />
<parameter type-id="f199c614" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_reshape" mangled-name="weft_reshape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_reshape@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="7f8f309c" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_resize" mangled-name="weft_resize" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_resize@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="cf97cbdd" />
<parameter type-id="ad6f34f0" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_rms_norm" mangled-name="weft_rms_norm" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_rms_norm@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="a6c45d85" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_rope" mangled-name="weft_rope" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_rope@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="8d43b658" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_run" mangled-name="weft_run" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_run@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="de00d5db" />
<parameter type-id="de00d5db" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_safetensors_close" mangled-name="weft_safetensors_close" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_safetensors_close@@libweft_safetensors.so.0.WEFT_0">
<parameter type-id="efe9ff61" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_safetensors_describe" mangled-name="weft_safetensors_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_safetensors_describe@@libweft_safetensors.so.0.WEFT_0">
<parameter type-id="d72ce482" />
<return type-id="515de2d1" />
</function-decl>
<function-decl name="weft_safetensors_find" mangled-name="weft_safetensors_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_safetensors_find@@libweft_safetensors.so.0.WEFT_0">
<parameter type-id="d72ce482" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="b7568550" />
</function-decl>
<function-decl name="weft_safetensors_open" mangled-name="weft_safetensors_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_safetensors_open@@libweft_safetensors.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="efe9ff61" />
</function-decl>
<function-decl name="weft_safetensors_open_memory" mangled-name="weft_safetensors_open_memory" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_safetensors_open_memory@@libweft_safetensors.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="efe9ff61" />
</function-decl>
<function-decl name="weft_safetensors_read_tensor" mangled-name="weft_safetensors_read_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_safetensors_read_tensor@@libweft_safetensors.so.0.WEFT_0">
<parameter type-id="d72ce482" />
<parameter type-id="b7568550" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_sampler_accept" mangled-name="weft_sampler_accept" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sampler_accept@@libweft_llm.so.0.WEFT_0">
<parameter type-id="5d34f622" />
<parameter type-id="1f526493" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_sampler_fill_defaults" mangled-name="weft_sampler_fill_defaults" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sampler_fill_defaults@@libweft_llm.so.0.WEFT_0">
<parameter type-id="461f41d2" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_sampler_free" mangled-name="weft_sampler_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sampler_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="5d34f622" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_sampler_new" mangled-name="weft_sampler_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sampler_new@@libweft_llm.so.0.WEFT_0">
<parameter type-id="3ff5601b" />
<parameter type-id="517f3c8a" />
<parameter type-id="d1fc1821" />
<return type-id="5d34f622" />
</function-decl>
<function-decl name="weft_sampler_pick" mangled-name="weft_sampler_pick" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sampler_pick@@libweft_llm.so.0.WEFT_0">
<parameter type-id="5d34f622" />
<parameter type-id="bc47ccdc" />
<parameter type-id="4aafb922" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_sampler_reset" mangled-name="weft_sampler_reset" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sampler_reset@@libweft_llm.so.0.WEFT_0">
<parameter type-id="5d34f622" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_scale" mangled-name="weft_scale" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_scale@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="a0eb0f08" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_scatter_rows" mangled-name="weft_scatter_rows" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_scatter_rows@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_segment_decode" mangled-name="weft_segment_decode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_segment_decode@@libweft.so.0.WEFT_0">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="4db5b8de" />
</function-decl>
<function-decl name="weft_segment_encode" mangled-name="weft_segment_encode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_segment_encode@@libweft.so.0.WEFT_0">
<parameter type-id="c3e8df72" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="eaa32e2f" />
</function-decl>
<function-decl name="weft_segment_supports" mangled-name="weft_segment_supports" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_segment_supports@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="c3e8df72" />
<parameter type-id="df5e736c" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_select" mangled-name="weft_select" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_select@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_sequence_fork" mangled-name="weft_sequence_fork" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sequence_fork@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="3ff5601b" />
<parameter type-id="3ff5601b" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_sequence_restore" mangled-name="weft_sequence_restore" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sequence_restore@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="3ff5601b" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_sequence_room" mangled-name="weft_sequence_room" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sequence_room@@libweft_llm.so.0.WEFT_0">
<parameter type-id="cf4e5e20" />
<parameter type-id="3ff5601b" />
<return type-id="b59d7dce" />
</function-decl>
<function-decl name="weft_sequence_save" mangled-name="weft_sequence_save" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sequence_save@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="3ff5601b" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_sequence_tokens" mangled-name="weft_sequence_tokens" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sequence_tokens@@libweft_llm.so.0.WEFT_0">
<parameter type-id="cf4e5e20" />
<parameter type-id="3ff5601b" />
<parameter type-id="78c01427" />
<return type-id="1f526493" />
</function-decl>
<function-decl name="weft_sequence_trim" mangled-name="weft_sequence_trim" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sequence_trim@@libweft_llm.so.0.WEFT_0">
<parameter type-id="ea08e7af" />
<parameter type-id="3ff5601b" />
<parameter type-id="b59d7dce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_bind" mangled-name="weft_session_bind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_bind@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="c99291bc" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_binding" mangled-name="weft_session_binding" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_binding@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="7563d5de" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_clear" mangled-name="weft_session_clear" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_clear@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="9c313c2d" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_copy" mangled-name="weft_session_copy" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_copy@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="9c313c2d" />
<parameter type-id="9c313c2d" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_free" mangled-name="weft_session_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_free@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_session_new" mangled-name="weft_session_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_new@@libweft.so.0.WEFT_0">
<parameter type-id="a815837f" />
<parameter type-id="de00d5db" />
<parameter type-id="d1fc1821" />
<return type-id="197c7e96" />
</function-decl>
<function-decl name="weft_session_open" mangled-name="weft_session_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_open@@libweft.so.0.WEFT_0">
<parameter type-id="a815837f" />
<parameter type-id="cbc3be96" />
<parameter type-id="d1fc1821" />
<return type-id="197c7e96" />
</function-decl>
<function-decl name="weft_session_read" mangled-name="weft_session_read" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_read@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_set_symbol" mangled-name="weft_session_set_symbol" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_set_symbol@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="9da381c4" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_session_write" mangled-name="weft_session_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_session_write@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="80f4b756" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_set_allocator" mangled-name="weft_set_allocator" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_set_allocator@@libweft.so.0.WEFT_0">
<parameter type-id="b489b522" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_set_log" mangled-name="weft_set_log" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_set_log@@libweft.so.0.WEFT_0">
<parameter type-id="3c8587b2" />
<parameter type-id="eaa32e2f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_shape_of" mangled-name="weft_shape_of" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_shape_of@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="ad6f34f0" />
<return type-id="7f8f309c" />
</function-decl>
<function-decl name="weft_shape_sizes" mangled-name="weft_shape_sizes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_shape_sizes@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="7f8f309c" />
<parameter type-id="e3cc9bf9" />
<parameter type-id="b59d7dce" />
<parameter type-id="cb785ebf" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_shape_text" mangled-name="weft_shape_text" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_shape_text@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="7f8f309c" />
<parameter type-id="26a90f95" />
<parameter type-id="b59d7dce" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_share_of" mangled-name="weft_share_of" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_share_of@@libweft.so.0.WEFT_0">
<parameter type-id="9da381c4" />
<parameter type-id="9da381c4" />
<parameter type-id="95e97e5e" />
<parameter type-id="95e97e5e" />
<return type-id="73890d8a" />
</function-decl>
<function-decl name="weft_silu" mangled-name="weft_silu" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_silu@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_size_of" mangled-name="weft_size_of" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_size_of@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<return type-id="1f80a0db" />
</function-decl>
<function-decl name="weft_slice" mangled-name="weft_slice" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_slice@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<parameter type-id="1f80a0db" />
<parameter type-id="1f80a0db" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_softmax" mangled-name="weft_softmax" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_softmax@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_state" mangled-name="weft_state" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_state@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="973c0c6b" />
<parameter type-id="7f8f309c" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_sub" mangled-name="weft_sub" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_sub@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_submit" mangled-name="weft_submit" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_submit@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="de00d5db" />
<parameter type-id="de00d5db" />
<parameter type-id="3ee09976" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_symbol" mangled-name="weft_symbol" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_symbol@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="9da381c4" />
<parameter type-id="9da381c4" />
<return type-id="1f80a0db" />
</function-decl>
<function-decl name="weft_tap" mangled-name="weft_tap" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tap@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_tensor_bytes" mangled-name="weft_tensor_bytes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tensor_bytes@@libweft.so.0.WEFT_0">
<parameter type-id="b7568550" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_token_bytes" mangled-name="weft_token_bytes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_token_bytes@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<parameter type-id="3ff5601b" />
<parameter type-id="78c01427" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_token_is_end" mangled-name="weft_token_is_end" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_token_is_end@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<parameter type-id="3ff5601b" />
<return type-id="c894953d" />
</function-decl>
<function-decl name="weft_tokenizer_decode" mangled-name="weft_tokenizer_decode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tokenizer_decode@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<parameter type-id="1f526493" />
<parameter type-id="b59d7dce" />
<parameter type-id="0f843ece" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="26a90f95" />
</function-decl>
<function-decl name="weft_tokenizer_describe" mangled-name="weft_tokenizer_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tokenizer_describe@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<return type-id="6f20a0d5" />
</function-decl>
<function-decl name="weft_tokenizer_encode" mangled-name="weft_tokenizer_encode" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tokenizer_encode@@libweft_llm.so.0.WEFT_0">
<parameter type-id="7cbd583e" />
<parameter type-id="80f4b756" />
<parameter type-id="b59d7dce" />
<parameter type-id="feeaa1fa" />
<parameter type-id="78c01427" />
<parameter type-id="d1fc1821" />
<return type-id="4aafb922" />
</function-decl>
<function-decl name="weft_tokenizer_free" mangled-name="weft_tokenizer_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tokenizer_free@@libweft_llm.so.0.WEFT_0">
<parameter type-id="caccff19" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_tokenizer_from_gguf" mangled-name="weft_tokenizer_from_gguf" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tokenizer_from_gguf@@libweft_llm.so.0.WEFT_0">
<parameter type-id="57d5d3dd" />
<parameter type-id="d1fc1821" />
<return type-id="caccff19" />
</function-decl>
<function-decl name="weft_tokenizer_open" mangled-name="weft_tokenizer_open" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_tokenizer_open@@libweft_llm.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<parameter type-id="d1fc1821" />
<return type-id="caccff19" />
</function-decl>
<function-decl name="weft_top_k" mangled-name="weft_top_k" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_top_k@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="1f80a0db" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_transpose" mangled-name="weft_transpose" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_transpose@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="95e97e5e" />
<parameter type-id="95e97e5e" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_type_at" mangled-name="weft_type_at" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_at@@libweft.so.0.WEFT_0">
<parameter type-id="b59d7dce" />
<return type-id="60014dee" />
</function-decl>
<function-decl name="weft_type_describe" mangled-name="weft_type_describe" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_describe@@libweft.so.0.WEFT_0">
<parameter type-id="973c0c6b" />
<return type-id="60014dee" />
</function-decl>
<function-decl name="weft_type_find" mangled-name="weft_type_find" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_find@@libweft.so.0.WEFT_0">
<parameter type-id="80f4b756" />
<return type-id="60014dee" />
</function-decl>
<function-decl name="weft_type_of" mangled-name="weft_type_of" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_type_of@@libweft.so.0.WEFT_0">
<parameter type-id="959bb501" />
<parameter type-id="ad6f34f0" />
<return type-id="973c0c6b" />
</function-decl>
<function-decl name="weft_unary" mangled-name="weft_unary" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_unary@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="0174387f" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_validator_check" mangled-name="weft_validator_check" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_validator_check@@libweft.so.0.WEFT_0">
<parameter type-id="a77fa4e0" />
<parameter type-id="2b364552" />
<parameter type-id="713a56f5" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_validator_free" mangled-name="weft_validator_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_validator_free@@libweft.so.0.WEFT_0">
<parameter type-id="a77fa4e0" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_validator_new" mangled-name="weft_validator_new" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_validator_new@@libweft.so.0.WEFT_0">
<parameter type-id="038adc74" />
<parameter type-id="c3e8df72" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="a77fa4e0" />
</function-decl>
<function-decl name="weft_version" mangled-name="weft_version" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_version@@libweft.so.0.WEFT_0">
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_view" mangled-name="weft_view" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_view@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="1f80a0db" />
<parameter type-id="7f8f309c" />
<parameter type-id="7f8f309c" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_wait" mangled-name="weft_wait" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_wait@@libweft.so.0.WEFT_0">
<parameter type-id="197c7e96" />
<parameter type-id="3688954b" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-decl>
<function-decl name="weft_weight" mangled-name="weft_weight" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_weight@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="80f4b756" />
<parameter type-id="973c0c6b" />
<parameter type-id="7f8f309c" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="weft_worker_endpoint" mangled-name="weft_worker_endpoint" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_worker_endpoint@@libweft_remote.so.0.WEFT_0">
<parameter type-id="96ce7d39" />
<return type-id="80f4b756" />
</function-decl>
<function-decl name="weft_worker_free" mangled-name="weft_worker_free" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_worker_free@@libweft_remote.so.0.WEFT_0">
<parameter type-id="dde83198" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="weft_worker_start" mangled-name="weft_worker_start" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_worker_start@@libweft_remote.so.0.WEFT_0">
<parameter type-id="e48fbf12" />
<parameter type-id="d1fc1821" />
<return type-id="dde83198" />
</function-decl>
<function-decl name="weft_write" mangled-name="weft_write" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="weft_write@@libweft.so.0.WEFT_0">
<parameter type-id="832a310e" />
<parameter type-id="ad6f34f0" />
<parameter type-id="ad6f34f0" />
<return type-id="ad6f34f0" />
</function-decl>
<function-decl name="type_weft_status" mangled-name="type_weft_status" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_status">
<parameter type-id="3945b1e4" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_error" mangled-name="type_weft_error" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_error">
<parameter type-id="d1fc1820" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_type" mangled-name="type_weft_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_type">
<parameter type-id="90d5abda" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_type_kind" mangled-name="type_weft_type_kind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_type_kind">
<parameter type-id="f2dd3c1f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_type_info" mangled-name="type_weft_type_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_type_info">
<parameter type-id="0fb8edb9" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_tensor" mangled-name="type_weft_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_tensor">
<parameter type-id="f67bec2e" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_tensors" mangled-name="type_weft_tensors" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_tensors">
<parameter type-id="2275aca8" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_type" mangled-name="type_weft_gguf_type" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_type">
<parameter type-id="d4dd73b8" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_string" mangled-name="type_weft_gguf_string" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_string">
<parameter type-id="2b909b53" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_value" mangled-name="type_weft_gguf_value" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_value">
<parameter type-id="421dd303" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_entry" mangled-name="type_weft_gguf_entry" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_entry">
<parameter type-id="eadba190" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_metadata" mangled-name="type_weft_gguf_metadata" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_metadata">
<parameter type-id="4dc136b7" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_info" mangled-name="type_weft_gguf_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_info">
<parameter type-id="3daf3fe0" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_gguf_presence" mangled-name="type_weft_gguf_presence" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_gguf_presence">
<parameter type-id="fbcf96f7" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_allocator" mangled-name="type_weft_allocator" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_allocator">
<parameter type-id="f57d7b31" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_log_level" mangled-name="type_weft_log_level" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_log_level">
<parameter type-id="f823c5eb" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_progress" mangled-name="type_weft_progress" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_progress">
<parameter type-id="d91dd2e7" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_device_kind" mangled-name="type_weft_device_kind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_device_kind">
<parameter type-id="e43597f1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_hardware_identity" mangled-name="type_weft_hardware_identity" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_hardware_identity">
<parameter type-id="197167c7" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_device_info" mangled-name="type_weft_device_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_device_info">
<parameter type-id="2eaaacdf" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_driver_info" mangled-name="type_weft_driver_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_driver_info">
<parameter type-id="ab976f2b" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_device_options" mangled-name="type_weft_device_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_device_options">
<parameter type-id="65cd73bf" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_binding" mangled-name="type_weft_binding" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_binding">
<parameter type-id="7563d5dd" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_dim" mangled-name="type_weft_dim" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_dim">
<parameter type-id="68e56470" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_shape" mangled-name="type_weft_shape" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_shape">
<parameter type-id="fefe6441" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_value" mangled-name="type_weft_value" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_value">
<parameter type-id="dd986ccd" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_symbol_range" mangled-name="type_weft_symbol_range" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_symbol_range">
<parameter type-id="25e02f28" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_role" mangled-name="type_weft_role" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_role">
<parameter type-id="0ad1d78a" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_placement" mangled-name="type_weft_placement" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_placement">
<parameter type-id="27e868c3" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_plan_options" mangled-name="type_weft_plan_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_plan_options">
<parameter type-id="32d8bcac" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_memory_use" mangled-name="type_weft_memory_use" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_memory_use">
<parameter type-id="a7d14beb" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_stage" mangled-name="type_weft_stage" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_stage">
<parameter type-id="83801df0" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_port" mangled-name="type_weft_port" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_port">
<parameter type-id="07c20547" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_unary_function" mangled-name="type_weft_unary_function" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_unary_function">
<parameter type-id="b7fc5b32" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_binary_function" mangled-name="type_weft_binary_function" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_binary_function">
<parameter type-id="e2aab644" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_reduction" mangled-name="type_weft_reduction" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_reduction">
<parameter type-id="31a9600d" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_rope_pairing" mangled-name="type_weft_rope_pairing" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_rope_pairing">
<parameter type-id="608b982f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_attention_options" mangled-name="type_weft_attention_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_attention_options">
<parameter type-id="320c9d2b" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_window_options" mangled-name="type_weft_window_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_window_options">
<parameter type-id="3a487455" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_pooling" mangled-name="type_weft_pooling" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_pooling">
<parameter type-id="6af60fdc" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_filter" mangled-name="type_weft_filter" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_filter">
<parameter type-id="24ec199c" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_padding" mangled-name="type_weft_padding" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_padding">
<parameter type-id="b9472ac9" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_op" mangled-name="type_weft_op" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_op">
<parameter type-id="6fea53a3" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_window" mangled-name="type_weft_window" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_window">
<parameter type-id="1f7c695e" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_attributes" mangled-name="type_weft_attributes" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_attributes">
<parameter type-id="f8670ef5" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_expression_kind" mangled-name="type_weft_expression_kind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_expression_kind">
<parameter type-id="f3a91499" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_expression" mangled-name="type_weft_expression" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_expression">
<parameter type-id="8675c42c" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_operand" mangled-name="type_weft_operand" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_operand">
<parameter type-id="b192e8a1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_step" mangled-name="type_weft_step" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_step">
<parameter type-id="e232d94c" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_segment" mangled-name="type_weft_segment" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_segment">
<parameter type-id="4db5b8dd" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_event_kind" mangled-name="type_weft_event_kind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_event_kind">
<parameter type-id="ea8d097f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_event" mangled-name="type_weft_event" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_event">
<parameter type-id="31e81bfa" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_tracer" mangled-name="type_weft_tracer" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_tracer">
<parameter type-id="0bb4be55" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_named_binding" mangled-name="type_weft_named_binding" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_named_binding">
<parameter type-id="1d1b184f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_weight_reader" mangled-name="type_weft_weight_reader" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_weight_reader">
<parameter type-id="483180f8" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_session_options" mangled-name="type_weft_session_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_session_options">
<parameter type-id="514562bd" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_save_options" mangled-name="type_weft_save_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_save_options">
<parameter type-id="6fb470c2" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_archive_options" mangled-name="type_weft_archive_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_archive_options">
<parameter type-id="c042167b" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_archive_info" mangled-name="type_weft_archive_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_archive_info">
<parameter type-id="d37246ab" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_arguments" mangled-name="type_weft_arguments" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_arguments">
<parameter type-id="b34b3f16" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_ceilings" mangled-name="type_weft_ceilings" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_ceilings">
<parameter type-id="aace1f6e" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_group_info" mangled-name="type_weft_group_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_group_info">
<parameter type-id="842991d2" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_share" mangled-name="type_weft_share" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_share">
<parameter type-id="2b68fbe7" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_parcel" mangled-name="type_weft_parcel" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_parcel">
<parameter type-id="b14b62cd" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_transport" mangled-name="type_weft_transport" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_transport">
<parameter type-id="71f4dce9" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_override" mangled-name="type_weft_override" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_override">
<parameter type-id="078650ca" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_memory_limit" mangled-name="type_weft_memory_limit" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_memory_limit">
<parameter type-id="036e23cb" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_placer_options" mangled-name="type_weft_placer_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_placer_options">
<parameter type-id="b11d07bc" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_sampler_options" mangled-name="type_weft_sampler_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_sampler_options">
<parameter type-id="461f41d1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_tokenizer_info" mangled-name="type_weft_tokenizer_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_tokenizer_info">
<parameter type-id="d7771750" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_encode_options" mangled-name="type_weft_encode_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_encode_options">
<parameter type-id="2a021317" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_decode_options" mangled-name="type_weft_decode_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_decode_options">
<parameter type-id="d961695f" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_model_options" mangled-name="type_weft_model_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_model_options">
<parameter type-id="6365a232" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_model_info" mangled-name="type_weft_model_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_model_info">
<parameter type-id="dbcfda50" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_export_options" mangled-name="type_weft_export_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_export_options">
<parameter type-id="f325ed53" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_convert_options" mangled-name="type_weft_convert_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_convert_options">
<parameter type-id="4bf940f8" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_context_options" mangled-name="type_weft_context_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_context_options">
<parameter type-id="305357dc" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_context_info" mangled-name="type_weft_context_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_context_info">
<parameter type-id="2f3eae02" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_span" mangled-name="type_weft_span" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_span">
<parameter type-id="a47fa2ea" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_generate_options" mangled-name="type_weft_generate_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_generate_options">
<parameter type-id="c7851918" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_stop" mangled-name="type_weft_stop" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_stop">
<parameter type-id="bff3281a" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_generation" mangled-name="type_weft_generation" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_generation">
<parameter type-id="14585d90" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_message" mangled-name="type_weft_message" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_message">
<parameter type-id="2bf92d63" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_render_options" mangled-name="type_weft_render_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_render_options">
<parameter type-id="e384f8a1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_chat_options" mangled-name="type_weft_chat_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_chat_options">
<parameter type-id="bfe1e453" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_reply" mangled-name="type_weft_reply" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_reply">
<parameter type-id="92f8d4e6" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_memory_kind" mangled-name="type_weft_memory_kind" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_memory_kind">
<parameter type-id="a626f238" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_address" mangled-name="type_weft_address" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_address">
<parameter type-id="aaaaee72" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_support" mangled-name="type_weft_support" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_support">
<parameter type-id="df5e736b" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_launch" mangled-name="type_weft_launch" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_launch">
<parameter type-id="8b30aaa7" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_weight_piece" mangled-name="type_weft_weight_piece" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_weight_piece">
<parameter type-id="6db65191" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_device_calls" mangled-name="type_weft_device_calls" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_device_calls">
<parameter type-id="77a886d6" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_driver" mangled-name="type_weft_driver" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_driver">
<parameter type-id="4ebec9d8" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_embed_pooling" mangled-name="type_weft_embed_pooling" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_embed_pooling">
<parameter type-id="67e61c2e" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_embedder_options" mangled-name="type_weft_embedder_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_embedder_options">
<parameter type-id="4ee32359" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_embedder_info" mangled-name="type_weft_embedder_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_embedder_info">
<parameter type-id="19eed219" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_passage" mangled-name="type_weft_passage" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_passage">
<parameter type-id="8ca0d392" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_hub_options" mangled-name="type_weft_hub_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_hub_options">
<parameter type-id="7eb61058" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_mix" mangled-name="type_weft_mix" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_mix">
<parameter type-id="4558a068" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_quantize_options" mangled-name="type_weft_quantize_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_quantize_options">
<parameter type-id="0aa00bc4" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_quantize_result" mangled-name="type_weft_quantize_result" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_quantize_result">
<parameter type-id="b63394d1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_named_value" mangled-name="type_weft_named_value" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_named_value">
<parameter type-id="09e033f3" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_node_info" mangled-name="type_weft_node_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_node_info">
<parameter type-id="c6a1651d" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_remote_options" mangled-name="type_weft_remote_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_remote_options">
<parameter type-id="5881bf23" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_remote_info" mangled-name="type_weft_remote_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_remote_info">
<parameter type-id="f199c613" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_skipped_tensor" mangled-name="type_weft_skipped_tensor" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_skipped_tensor">
<parameter type-id="d635d682" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_safetensors_entry" mangled-name="type_weft_safetensors_entry" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_safetensors_entry">
<parameter type-id="5b49caf8" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_safetensors_info" mangled-name="type_weft_safetensors_info" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_safetensors_info">
<parameter type-id="c382be68" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="type_weft_worker_options" mangled-name="type_weft_worker_options" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="type_weft_worker_options">
<parameter type-id="3c380bbb" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_ALL_LAYERS" mangled-name="macro_WEFT_ALL_LAYERS" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_ALL_LAYERS">
<parameter type-id="c69156be" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_DRIVER_ABI" mangled-name="macro_WEFT_DRIVER_ABI" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_DRIVER_ABI">
<parameter type-id="b7f14967" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_FILE_LAYOUT" mangled-name="macro_WEFT_FILE_LAYOUT" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_FILE_LAYOUT">
<parameter type-id="3a2216d9" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_NO_LAYERS" mangled-name="macro_WEFT_NO_LAYERS" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_NO_LAYERS">
<parameter type-id="0b23a66a" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_NO_OFFLOAD" mangled-name="macro_WEFT_NO_OFFLOAD" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_NO_OFFLOAD">
<parameter type-id="648eabf1" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_NO_TOKEN" mangled-name="macro_WEFT_NO_TOKEN" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_NO_TOKEN">
<parameter type-id="019c99bd" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_PACK_ROWS" mangled-name="macro_WEFT_PACK_ROWS" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_PACK_ROWS">
<parameter type-id="d8a8ee07" />
<return type-id="48b5725f" />
</function-decl>
<function-decl name="macro_WEFT_WORKER_PORT" mangled-name="macro_WEFT_WORKER_PORT" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="macro_WEFT_WORKER_PORT">
<parameter type-id="b15f8324" />
<return type-id="48b5725f" />
</function-decl>
<function-type size-in-bits="64" id="b9c9a5c0">
<return type-id="c894953d" />
</function-type>
<function-type size-in-bits="64" id="052e5d63">
<parameter type-id="eaa32e2f" />
<parameter type-id="80f4b756" />
<parameter type-id="9c313c2d" />
<parameter type-id="9c313c2d" />
<return type-id="c894953d" />
</function-type>
<function-type size-in-bits="64" id="f3b7cdfa">
<parameter type-id="eaa32e2f" />
<parameter type-id="3ff5601b" />
<parameter type-id="80f4b756" />
<parameter type-id="b59d7dce" />
<return type-id="c894953d" />
</function-type>
<function-type size-in-bits="64" id="5bb13388">
<parameter type-id="b59d7dce" />
<parameter type-id="a08193d2" />
<parameter type-id="63e171df" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="ef263cff">
<parameter type-id="b59d7dce" />
<parameter type-id="2eaaace0" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="1247c814">
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<parameter type-id="ace65741" />
<parameter type-id="9c313c2d" />
<parameter type-id="3ee09976" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="2c251d7c">
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<parameter type-id="b96825af" />
<parameter type-id="9c313c2d" />
<parameter type-id="3ee09976" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="114c0eb8">
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<parameter type-id="9c313c2d" />
<parameter type-id="3ee09976" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="20b53e56">
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="a1655bcd">
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="3ee09976" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="f9dee850">
<parameter type-id="eaa32e2f" />
<parameter type-id="c3e8df72" />
<parameter type-id="63e171df" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="6abbff9a">
<parameter type-id="eaa32e2f" />
<parameter type-id="c3e8df72" />
<parameter type-id="df5e736c" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="e9afd920">
<parameter type-id="eaa32e2f" />
<parameter type-id="b7568550" />
<parameter type-id="9c313c2d" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="636d8983">
<parameter type-id="eaa32e2f" />
<parameter type-id="c52af6d0" />
<parameter type-id="ace65741" />
<parameter type-id="eaa32e2f" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="27b3c7ae">
<parameter type-id="eaa32e2f" />
<parameter type-id="95e97e5e" />
<parameter type-id="b14b62ce" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="fb63b77f">
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="c6d73ab7" />
<parameter type-id="63e171df" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="a0fc5a9f">
<parameter type-id="eaa32e2f" />
<parameter type-id="3688954b" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="1ab22ff3">
<parameter type-id="eaa32e2f" />
<parameter type-id="eaa32e2f" />
<parameter type-id="2b364552" />
<parameter type-id="3ee09976" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="9a7ed04f">
<parameter type-id="eaa32e2f" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<parameter type-id="63e171df" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="c0d3527b">
<parameter type-id="eaa32e2f" />
<parameter type-id="2eaaace0" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="0943eba2">
<parameter type-id="038adc74" />
<parameter type-id="d1fc1821" />
<return type-id="647ef825" />
</function-type>
<function-type size-in-bits="64" id="c5c76c9c">
<parameter type-id="eaa32e2f" />
<return type-id="48b5725f" />
</function-type>
<function-type size-in-bits="64" id="a45fc9e0">
<parameter type-id="eaa32e2f" />
<parameter type-id="c894953d" />
<return type-id="48b5725f" />
</function-type>
<function-type size-in-bits="64" id="0fa7c044">
<parameter type-id="eaa32e2f" />
<parameter type-id="cf2e4de1" />
<return type-id="48b5725f" />
</function-type>
<function-type size-in-bits="64" id="8bc7d7a2">
<parameter type-id="eaa32e2f" />
<parameter type-id="3478177a" />
<parameter type-id="80f4b756" />
<return type-id="48b5725f" />
</function-type>
<function-type size-in-bits="64" id="c039af2e">
<parameter type-id="eaa32e2f" />
<parameter type-id="eaa32e2f" />
<return type-id="48b5725f" />
</function-type>
<function-type size-in-bits="64" id="65c9a2a8">
<parameter type-id="eaa32e2f" />
<parameter type-id="eaa32e2f" />
<parameter type-id="9c313c2d" />
<return type-id="48b5725f" />
</function-type>
<function-type size-in-bits="64" id="9f425bc3">
<parameter type-id="eaa32e2f" />
<parameter type-id="ace65741" />
<return type-id="eaa32e2f" />
</function-type>
<function-type size-in-bits="64" id="3b757b4a">
<parameter type-id="eaa32e2f" />
<parameter type-id="b59d7dce" />
<return type-id="eaa32e2f" />
</function-type>
</abi-instr>
</abi-corpus>
