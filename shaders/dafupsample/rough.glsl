/*
 * Makes the pixels that bilinear does not serve.
 *
 * They cost ten times as much, those that search many times more again, and both lie along thin
 * lines, so that a few of them would hold up a whole subgroup. So each kind is queued, and shared
 * out among the group's threads in rounds. A queue holds one round: with more shared memory, fewer
 * groups would run at once.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/group.glsl"
#include "dafupsample/search.glsl"

const uint NB_SEARCHES = THREADS / NB_PARTS;

/* The queue of rough pixels is in the mailboxes, which later carry the parts of searches. */
shared Query queries[NB_SEARCHES];
shared uint nb_rough, nb_queries; /* in all rounds */
uint nb_searched = 0u;

/* A barrier must follow. */
void clear_queues()
{
    if (gl_LocalInvocationIndex == 0u)
        nb_rough = nb_queries = 0u;
}

/* Returns what blend() makes of a pixel, and stores it if that leaves nothing to a search. */
Sum start_pixel(ivec2 pos, out Query query)
{
    Pixel pixel = load_pixel(pos);
    Near near = weigh_near(pixel);
    Sum begun = blend(pixel, near);

    if (k_show_path)
        begun = Sum(vec4(vec3(pixel.roughness * (0.5 + 0.5 * near.lack)), 1.0), 0.0);
    if (begun.weight == 0.0)
        store_value(pos, begun.value);
    query = make_query(pixel);
    return begun;
}

void finish_pixel(ivec2 pos, Sum begun, uint slot)
{
    Sum sum = NOTHING;

    [[unroll]] for (int i = 0; i < NB_PARTS; i++)
    {
        Sample part = read_tile(MAILBOXES + int(slot) * NB_PARTS + i);
        sum = Sum(sum.value + part.value, sum.weight + part.key);
    }
    store_value(pos, begun.value + begun.weight * (sum.value / sum.weight));
}

/* Finishes the pixels that have left a weight to a search. All threads must call it. */
void search_in_rounds(Query query, Sum begun)
{
    uint thread = gl_LocalInvocationIndex;
    uint number = begun.weight != 0.0 ? atomicAdd(nb_queries, 1u) : ~0u;

    for (uint waiting = ~0u; waiting > NB_SEARCHES; nb_searched += min(waiting, NB_SEARCHES)) {
        uint slot = number - nb_searched;

        if (slot < NB_SEARCHES)
            queries[slot] = query;
        barrier();
        waiting = nb_queries - nb_searched;
        if (waiting == 0u)
            break;
        if (MARGIN > 0 && nb_searched == 0u) {
            load_margin();
            barrier();
        }
        if (thread / NB_PARTS < waiting) {
            Sum part = search(queries[thread / NB_PARTS], thread % NB_PARTS);
            write_tile(MAILBOXES + int(thread), Sample(part.weight, part.value));
        }
        barrier();
        if (slot < NB_SEARCHES)
            finish_pixel(query.pos, begun, slot);
    }
}

/* Takes a bit for each step in which the thread's pixel is rough. All threads must call it. */
void upsample_rough(uint steps)
{
    uint thread = gl_LocalInvocationIndex;
    uint number = steps != 0u ? atomicAdd(nb_rough, 1u) : 0u;

    for (uint done = 0u;; done += THREADS) {
        /* One number at a time keeps neighbours together in the queue. */
        while (steps != 0u && number - done < THREADS) {
            tile_key_red[MAILBOXES + number - done].x = findLSB(steps) * THREADS + thread;
            if ((steps &= steps - 1u) != 0u)
                number = atomicAdd(nb_rough, 1u);
        }
        barrier();

        uint waiting = nb_rough - done, searched = nb_searched;
        if (waiting == 0u)
            return;

        uint entry = uint(tile_key_red[MAILBOXES + thread].x);
        ivec2 pos = pixel_of(entry % THREADS, entry / THREADS);
        Query query;
        Sum begun = NOTHING;

        if (thread < waiting && all(lessThan(pos, out_image_size)))
            begun = start_pixel(pos, query);
        search_in_rounds(query, begun);
        if (waiting <= THREADS)
            return;
        if (nb_searched != searched)
            barrier(); /* until the mailboxes are read */
    }
}
