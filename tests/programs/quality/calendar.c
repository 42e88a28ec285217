/* Converts between day numbers and dates, and formats them. */
#include "common.h"

struct date {
    int year;
    unsigned char month, day, weekday;
};

static int is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

static int month_length(int year, int month) {
    switch (month) {
    case 2: return 28 + is_leap(year);
    case 4: case 6: case 9: case 11: return 30;
    default: return 31;
    }
}

static int first_day(int year) { return --year, 365 * year + year / 4 - year / 100 + year / 400; }

struct date date_of(int number) {
    struct date date = {number / 366 + 1, 1, 1, number % 7};
    while (first_day(date.year + 1) <= number) date.year++;
    number -= first_day(date.year);
    while (number >= month_length(date.year, date.month)) number -= month_length(date.year, date.month++);
    date.day += number;
    return date;
}

static char *digits(char *out, unsigned value, int width) {
    for (int i = width; i-- > 0; value /= 10) out[i] = '0' + value % 10;
    out[width] = '-';
    return out + width + 1;
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < 2000; i++) {
        char text[12];
        struct date date = date_of(700000 + (next_random() & 0xffff));
        char *end = digits(digits(digits(text, date.year, 4), date.month, 2), date.day, 2);
        for (char *at = text; at < end; at++) sum = fold(sum, *at + date.weekday);
    }
    return report(sum);
}
