/* DMA, tags, events and the decrementer. */
#include "../check.h"
#include <cyclade.h>
#include <spu_mfcio.h>
#include <string.h>

#define BASE 0x100000

static _Alignas(128) int out[64], in[64];
static int events;

static void wait_for(unsigned tag) {
    mfc_write_tag_mask(1 << tag);
    CHECK(mfc_read_tag_status_all() == 1u << tag && mfc_read_tag_mask() == 1u << tag);
}

static void transfers(void) {
    for (int i = 0; i < COUNT(out); i++) out[i] = i * i;
    mfc_put(out, BASE, sizeof out, 3, 0, 0);
    mfc_getf(in, mfc_hl2ea(0, BASE), sizeof in, 3, 0, 0);
    wait_for(3);
    CHECK(memcmp(in, out, sizeof in) == 0);

    mfc_list_element_t list[] = {{.size = 16, .eal = BASE + 160, .notify = 1}, {.size = 32, .eal = BASE + 16}};
    mfc_getl(in, BASE, list, sizeof list, 4, 0, 0);
    CHECK(mfc_read_list_stall_status() == 1 << 4);
    mfc_write_list_stall_ack(4);
    wait_for(4);
    CHECK(in[0] == 40 * 40 && in[4] == 4 * 4 && in[11] == 11 * 11 && mfc_stat_cmd_queue() == 16);
    CHECK(mfc_ea2h(0x500000007) == 5 && mfc_ea2l(0x500000007) == 7 && mfc_ceil128(129) == 256);
}

static void atomics(void) {
    mfc_getllar(in, BASE, 0, 0);
    CHECK(mfc_read_atomic_status() == MFC_GETLLAR_STATUS && in[5] == 25);
    mfc_putllc(in, BASE, 0, 0);
    CHECK(mfc_read_atomic_status() == 0);
    mfc_putllc(in, BASE, 0, 0);
    CHECK(mfc_read_atomic_status() == MFC_PUTLLC_STATUS);
}

static void tags(void) {
    CHECK(mfc_tag_reserve() == 0 && mfc_multi_tag_reserve(30) == 1 && mfc_multi_tag_reserve(2) == MFC_TAG_INVALID);
    CHECK(mfc_tag_release(7) == MFC_TAG_VALID && mfc_tag_release(7) == MFC_TAG_INVALID && mfc_tag_release(32) == MFC_TAG_INVALID);
    CHECK(mfc_tag_reserve() == 7 && mfc_multi_tag_release(0, 31) == MFC_TAG_VALID && mfc_multi_tag_reserve(32) == 0);
}

static void count_event(void) { events++; }

static void clocks(void) {
    /* Each of these waits for the last: 13 cycles on a Cell, and 9 on a PowerXCell 8i. */
    vec_double2 x = {1, 1};
    cyclade_cycles_t start = cyclade_cycles();
    __asm__ volatile(".rept 1000\n\tdfm %0,%0,%0\n\t.endr" : "+r"(x));
    cyclade_cycles_t cycles = cyclade_cycles() - start;
#ifndef __SPU_EDP__
    CHECK(cycles > 12900 && cycles < 13400);
#else
    CHECK(cycles > 8900 && cycles < 9400);
#endif

    spu_write_event_mask(MFC_DECREMENTER_EVENT);
    spu_bisled(count_event);
    spu_write_decrementer(10);
    while (!spu_stat_event_status()) {}
    spu_bisled(count_event);
    CHECK(events == 1 && spu_read_event_status() == MFC_DECREMENTER_EVENT && (int)spu_read_decrementer() < 0);
    CHECK(spu_stat_in_mbox() == 0 && spu_stat_out_mbox() == 1 && spu_stat_signal1() == 0);
}

int main(void) {
    transfers(), atomics(), tags(), clocks();
    return failures != 0;
}
