/* Splits JSON into a tree of tokens. */
#include "common.h"

enum kind { OBJECT, ARRAY, STRING, NUMBER, WORD };

struct token {
    enum kind kind;
    int start, end, children, parent;
};

struct scanner {
    const char *text;
    int at, count, open;
    struct token tokens[64];
};

static struct token *add(struct scanner *scanner, enum kind kind) {
    struct token *token = &scanner->tokens[scanner->count++];
    *token = (struct token){kind, scanner->at, -1, 0, scanner->open};
    if (scanner->open >= 0) scanner->tokens[scanner->open].children++;
    return token;
}

static int ends_word(char c) { return c == ',' || c == ']' || c == '}' || c == ' ' || c == '\n' || !c; }

int scan(struct scanner *scanner) {
    for (char c; (c = scanner->text[scanner->at]); scanner->at++) {
        struct token *token;
        switch (c) {
        case '{': case '[':
            add(scanner, c == '{' ? OBJECT : ARRAY);
            scanner->open = scanner->count - 1;
            break;
        case '}': case ']':
            token = &scanner->tokens[scanner->open];
            if (token->kind != (c == '}' ? OBJECT : ARRAY)) return -1;
            token->end = scanner->at, scanner->open = token->parent;
            break;
        case '"':
            token = add(scanner, STRING);
            while (scanner->text[++scanner->at] != '"') scanner->at += scanner->text[scanner->at] == '\\';
            token->end = scanner->at;
            break;
        case ' ': case '\n': case ':': case ',': break;
        default:
            token = add(scanner, c == '-' || (c >= '0' && c <= '9') ? NUMBER : WORD);
            while (!ends_word(scanner->text[scanner->at + 1])) scanner->at++;
            token->end = scanner->at;
        }
    }
    return scanner->count;
}

int main(void) {
    static struct scanner scanner = {
        "{\"name\": \"a \\\"quoted\\\" processor\", \"clock\": 300000000, \"caches\": [\n"
        "  {\"level\": 1, \"bytes\": 8192, \"ways\": 1, \"shared\": false},\n"
        "  {\"level\": 2, \"bytes\": 98304, \"ways\": 3, \"shared\": true}],\n"
        " \"latencies\": [1, 2, 4.5, 8, -1, [22, 60]], \"notes\": null}"};
    uint32_t sum = 0;
    for (int round = 0; round < 200; round++) {
        scanner.at = scanner.count = 0, scanner.open = -1;
        for (int i = scan(&scanner); i-- > 0;) sum = fold(sum, scanner.tokens[i].end + scanner.tokens[i].children) + round;
    }
    return report(sum);
}
