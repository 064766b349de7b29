/* The text that stands where CUDA has PTX: a line that says what it is, then AMD code in base64. */
#pragma once

#include <stdlib.h>
#include <string.h>

#define __HIPIFY_MODULE_LINE "// cargo-hipify module 1 "
#define __HIPIFY_BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* The code in `text`, for the caller to free. Null if it has none. */
static __inline__ void* __hipify_decode_module(const char* text) {
  const char* digits = strncmp(text, __HIPIFY_MODULE_LINE, strlen(__HIPIFY_MODULE_LINE)) ? NULL : strchr(text, '\n');
  if (!digits++) return NULL;
  const size_t count = strspn(digits, __HIPIFY_BASE64);
  unsigned char *code = (unsigned char*)calloc(count + 64, 1), values[128] = {0};
  for (int value = 0; value < 64; value++) values[(int)__HIPIFY_BASE64[value]] = (unsigned char)value;
  for (size_t at = 0, bits = 0; code && at < count; at++) {
    bits = bits << 6 | values[(int)digits[at]];
    if (at % 4) code[at / 4 * 3 + at % 4 - 1] = (unsigned char)(bits >> (6 - at % 4 * 2));
  }
  return code;
}

/* With its two newlines and its NUL. */
static __inline__ size_t __hipify_module_text_size(size_t code_size) {
  return strlen(__HIPIFY_MODULE_LINE) + (code_size + 2) / 3 * 4 + 3;
}

static __inline__ void __hipify_encode_module(const unsigned char* code, size_t size, char* text) {
  text += strlen(strcpy(text, __HIPIFY_MODULE_LINE "\n"));
  for (size_t at = 0; at < size; at += 3) {
    const size_t left = size - at;
    const unsigned bits = (unsigned)code[at] << 16 | (left > 1 ? code[at + 1] << 8 : 0) | (left > 2 ? code[at + 2] : 0);
    for (size_t digit = 0; digit < 4; digit++)
      *text++ = digit > left ? '=' : __HIPIFY_BASE64[bits >> (18 - 6 * digit) & 63];
  }
  strcpy(text, "\n");
}
