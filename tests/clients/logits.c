/*
 * Has llama.cpp read a text: the first half at once, and the rest a token at a time. It writes the
 * logits of each step to a file. usage: logits MODEL GPU_LAYERS TEXT OUTPUT
 */
#include <llama.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    enum { MAX_TOKENS = 256 };
    if (argc != 5) {
        return 2;
    }
    ggml_backend_load_all();
    struct llama_model_params model_settings = llama_model_default_params();
    model_settings.n_gpu_layers = atoi(argv[2]);
    ggml_backend_dev_t no_devices[] = {NULL};
    model_settings.devices = model_settings.n_gpu_layers ? NULL : no_devices;
    struct llama_model *model = llama_model_load_from_file(argv[1], model_settings);
    struct llama_context_params settings = llama_context_default_params();
    settings.n_ctx = MAX_TOKENS;
    settings.n_threads = settings.n_threads_batch = 2;
    struct llama_context *context = model ? llama_init_from_model(model, settings) : NULL;
    FILE *output = fopen(argv[4], "wb");
    if (!context || !output) {
        return 1;
    }
    const struct llama_vocab *vocabulary = llama_model_get_vocab(model);
    llama_token tokens[MAX_TOKENS];
    int count =
        llama_tokenize(vocabulary, argv[3], (int)strlen(argv[3]), tokens, MAX_TOKENS, false, false);
    for (int done = 0, step = count / 2; done < count; done += step, step = 1) {
        if (llama_decode(context, llama_batch_get_one(tokens + done, step)) != 0) {
            return 1;
        }
        fwrite(llama_get_logits_ith(context, -1), sizeof(float),
               (size_t)llama_vocab_n_tokens(vocabulary), output);
    }
    llama_free(context);
    llama_model_free(model);
    return fclose(output) != 0;
}
