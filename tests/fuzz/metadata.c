/*
 * Fuzzes the settings in frame metadata: a line of KEY=VALUE for each.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fuzz.h"
#include "core/settings.h"
#include "tests/common/case.h"

void fuzz(char *text, size_t size)
{
    AVDictionary *metadata = NULL;
    FFPostSettings s;

    ff_post_settings_init(&s);
    av_dict_parse_string(&metadata, text, "=", "\n", 0);
    const int ret = ff_post_settings_read(&s, metadata, NULL);
    av_dict_free(&metadata);
    if (!fuzz_check_result(ret))
        return;

    ff_post_settings_complete(&s);
    CHECK(s.convention >= 0 && s.convention < FF_POST_NB_CONVENTIONS);
    CHECK(s.depth_type >= 0 && s.depth_type <= FF_POST_DEPTH_REVERSED);
    CHECK(isfinite(s.depth_scale) && isfinite(s.motion_scale) && s.shutter > 0);
    for (int i = 0; i < 16; i++)
        CHECK(!isinf(s.matrix[i]));
}
