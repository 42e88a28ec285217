-- A shop's books in SQLite: insertions, indexes, joins, grouping, sorting and updates.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, pence INTEGER);
WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 5000)
INSERT INTO customers SELECT n, printf('customer %x', n * 40503 % 65521), n % 37 FROM counted;
WITH RECURSIVE drawn(n, seed) AS (
    SELECT 1, 12345 UNION ALL SELECT n + 1, seed * 48271 % 2147483647 FROM drawn WHERE n < 80000)
INSERT INTO orders SELECT n, 1 + seed % 5000, 'item ' || (seed / 7 % 900), seed / 11 % 10000 FROM drawn;
CREATE INDEX by_customer ON orders(customer);
CREATE INDEX by_item ON orders(item, pence);
SELECT region, count(*), sum(pence) FROM customers JOIN orders ON customer = customers.id
    GROUP BY region ORDER BY 3 DESC LIMIT 3;
SELECT item, max(pence), count(DISTINCT customer) FROM orders GROUP BY item ORDER BY 3 DESC, 1 LIMIT 3;
UPDATE orders SET pence = pence + length(item) WHERE customer % 3 = 0;
DELETE FROM orders WHERE item LIKE '%77%';
SELECT name, (SELECT sum(pence) FROM orders WHERE customer = customers.id) AS spent FROM customers
    ORDER BY spent DESC, name LIMIT 3;
SELECT max(running) FROM
    (SELECT sum(pence) OVER (PARTITION BY customer ORDER BY id) AS running FROM orders);
