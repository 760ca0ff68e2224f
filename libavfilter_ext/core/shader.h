/*
 * What a pass takes, declared once for C and GLSL.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_SHADER_H
#define FFPOST_CORE_SHADER_H

#include <stddef.h>

#include "libavutil/bprint.h"

#include "core/image.h"

/**
 * Each file shaders/NAME/PASS.glsl that has a main() is a pass. shaders/NAME/params.h gives it a
 * workgroup size, and a list of X(kind, GLSL type, name), from which come both the declarations
 * in GLSL and the fields of a struct in C:
 *
 *     #define NAME_PASS_GROUP 32, 8
 *     #define NAME_PASS_PARAMS(X) X(VALUE, vec2, p_jitter) X(INPUT, Image, in_color) ...
 *
 * Anything left NULL is bound to a dummy, which the shader must not use. A texture or buffer
 * may be bound only once in a pass, but INPUTs may share planes.
 *
 * GLSL also gets [[unroll]], and HAVE_FLOAT16 and HAVE_MATRICES as 0 or 1 (core/device.h).
 */
typedef enum FFPostKind {
    FF_POST_CONSTANT,    ///< bool, int, uint or float: a specialisation constant
    FF_POST_VALUE,       ///< a type of image.h: a push constant
    FF_POST_INPUT,       ///< Image: an FFPostImage for common/load.glsl
    FF_POST_OUTPUT,      ///< Image, named out_image: an FFPostImage for common/store.glsl
    FF_POST_NEAREST,     ///< sampler2D or usampler2D: a texture, clamped at its edges
    FF_POST_LINEAR,      ///< sampler2D: the same, filtered
    FF_POST_WRITE,       ///< image2D or uimage2D: a texture to store to
    FF_POST_READ_WRITE,  ///< the same, for loads and atomics too
    FF_POST_READ_BUFFER, ///< any type: a buffer, as an std430 array of it
    FF_POST_BUFFER,      ///< the same, for stores and atomics too
} FFPostKind;

#define FF_POST_MAX_PARAMS   48
#define FF_POST_MAX_IMAGES   10  ///< INPUTs and the OUTPUT of one pass
#define FF_POST_MAX_PUSH     128 ///< bytes: the VALUEs, and 4 for the size of each image
#define FF_POST_MAX_BINDINGS (FF_POST_MAX_PARAMS + FF_POST_MAX_IMAGES * FF_POST_MAX_PLANES)

typedef struct FFPostParam {
    FFPostKind kind;
    const char *type;
    const char *name;
    size_t offset, size; ///< in the struct of the pass
} FFPostParam;

typedef struct FFPostShader {
    const char *name;
    const char *source;
    const FFPostParam *params;
    int nb_params;
    int group[2];
} FFPostShader;

/**
 * All that the declarations of a shader depend on. Zero it first: it is compared as bytes.
 *
 * The planes of all images take the first bindings, and the other textures and buffers follow
 * in their order.
 */
typedef struct FFPostVariant {
    ff_post_bool have_float16, have_matrices;
    int nb_planes;
    struct {
        FFPostLayout layout;
        int bindings[FF_POST_MAX_PLANES];
    } images[FF_POST_MAX_IMAGES];
    const char *formats[FF_POST_MAX_BINDINGS]; ///< the format qualifier of each storage image
} FFPostVariant;

/** The layout of an image that is left NULL, and the start of every other. */
extern const FFPostLayout ff_post_default_layout;

/** The format qualifier of a storage image that is left NULL. */
const char *ff_post_shader_dummy_format(const FFPostParam *param);

/** Where a VALUE or the size of an image goes, if the push constants so far end at *end. */
size_t ff_post_shader_push_offset(const FFPostParam *param, size_t *end);

/**
 * Print the whole source of a shader. Specialisation constants are numbered by their place in
 * the list.
 *
 * @return the size of its push constants
 */
size_t ff_post_shader_print(AVBPrint *bp, const FFPostShader *shader, const FFPostVariant *variant);

#define FF_POST_TYPE_CONSTANT(type)    type
#define FF_POST_TYPE_VALUE(type)       type
#define FF_POST_TYPE_INPUT(type)       const FFPostImage *
#define FF_POST_TYPE_OUTPUT(type)      const FFPostImage *
#define FF_POST_TYPE_NEAREST(type)     pl_tex
#define FF_POST_TYPE_LINEAR(type)      pl_tex
#define FF_POST_TYPE_WRITE(type)       pl_tex
#define FF_POST_TYPE_READ_WRITE(type)  pl_tex
#define FF_POST_TYPE_READ_BUFFER(type) pl_buf
#define FF_POST_TYPE_BUFFER(type)      pl_buf

#define FF_POST_FIELD(kind, type, name) FF_POST_TYPE_##kind(ff_post_##type) name;

/** FF_POST_DECLARE_PASS(name_pass, NAME_PASS_PARAMS) gives struct name_pass, for FF_POST_RUN. */
#define FF_POST_DECLARE_PASS(pass, params) \
    struct pass {                          \
        params(FF_POST_FIELD)              \
    };                                     \
    extern const FFPostShader ff_post_##pass

/** A row of FFPostShader.params, where FFPostArgs is the struct of the pass. */
#define FF_POST_PARAM(kind, type, name)                         \
    { FF_POST_##kind, #type, #name, offsetof(FFPostArgs, name), \
      sizeof(FF_POST_TYPE_##kind(ff_post_##type)) },

#endif /* FFPOST_CORE_SHADER_H */
