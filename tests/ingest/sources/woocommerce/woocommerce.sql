-- A small WooCommerce shop with HPOS: the columns that the mapping reads, and some that it must not.
CREATE TABLE wp_wc_orders (
    id BIGINT UNSIGNED PRIMARY KEY, status VARCHAR(20), currency VARCHAR(10), type VARCHAR(20),
    tax_amount DECIMAL(26, 8), total_amount DECIMAL(26, 8), billing_email VARCHAR(320),
    date_created_gmt DATETIME, parent_order_id BIGINT UNSIGNED, payment_method VARCHAR(100), customer_note TEXT
);
CREATE TABLE wp_wc_order_operational_data (
    order_id BIGINT UNSIGNED, date_paid_gmt DATETIME, date_completed_gmt DATETIME,
    shipping_total_amount DECIMAL(26, 8), discount_total_amount DECIMAL(26, 8), shipping_tax_amount DECIMAL(26, 8)
);
CREATE TABLE wp_woocommerce_order_items (
    order_item_id BIGINT UNSIGNED PRIMARY KEY, order_item_name TEXT, order_item_type VARCHAR(200), order_id BIGINT UNSIGNED
);
CREATE TABLE wp_woocommerce_order_itemmeta (order_item_id BIGINT UNSIGNED, meta_key VARCHAR(255), meta_value LONGTEXT);
CREATE TABLE wp_comments (
    comment_post_ID BIGINT UNSIGNED, comment_author_email VARCHAR(100), comment_date_gmt DATETIME,
    comment_content TEXT, comment_type VARCHAR(20)
) COLLATE utf8mb4_unicode_520_ci;
CREATE TABLE wp_posts (
    ID BIGINT UNSIGNED PRIMARY KEY, post_type VARCHAR(20), post_status VARCHAR(20), post_title TEXT,
    post_parent BIGINT UNSIGNED DEFAULT 0, post_excerpt TEXT DEFAULT '', post_content LONGTEXT DEFAULT '',
    post_password VARCHAR(255) DEFAULT '', guid VARCHAR(255) DEFAULT '', menu_order INT DEFAULT 0,
    post_date_gmt DATETIME DEFAULT '0000-00-00 00:00:00'
) COLLATE utf8mb4_unicode_520_ci;
CREATE TABLE wp_postmeta (post_id BIGINT UNSIGNED, meta_key VARCHAR(255), meta_value LONGTEXT);
CREATE TABLE wp_options (option_name VARCHAR(191), option_value LONGTEXT);
CREATE TABLE wp_terms (term_id BIGINT UNSIGNED, name VARCHAR(200), slug VARCHAR(200));
CREATE TABLE wp_term_taxonomy (term_taxonomy_id BIGINT UNSIGNED, term_id BIGINT UNSIGNED, taxonomy VARCHAR(32));
CREATE TABLE wp_term_relationships (object_id BIGINT UNSIGNED, term_taxonomy_id BIGINT UNSIGNED);

INSERT INTO wp_options VALUES ('woocommerce_currency', 'EUR'), ('home', 'https://shop.example/'),
    ('woocommerce_custom_orders_table_enabled', 'yes');
INSERT INTO wp_posts (ID, post_type, post_status, post_title, post_parent, post_excerpt) VALUES
    (10, 'product', 'publish', 'Linen Shirt', 0, '<p>Cool &amp; light.</p>'),
    (11, 'product_variation', 'publish', 'Linen Shirt - Blue, M', 10, 'Color: Blue, Size: M'),
    (12, 'product_variation', 'publish', 'Linen Shirt - Blue, L', 10, 'Color: Blue, Size: L'),
    (13, 'product_variation', 'private', 'Linen Shirt - Red, L', 10, 'Color: Red, Size: L'),
    (20, 'product', 'publish', 'Soap', 0, ''),
    (21, 'product', 'draft', 'Secret Soap', 0, ''),
    (22, 'product', 'publish', 'Locked Soap', 0, ''),
    (23, 'product', 'publish', 'Spare Soap', 0, ''),
    (25, 'product', 'publish', 'Apron', 0, ''),
    (26, 'product_variation', 'publish', 'Apron', 25, ''),
    (30, 'shop_coupon', 'publish', 'ShipFree', 0, ''),
    (40, 'attachment', 'inherit', 'shirt', 10, '');
UPDATE wp_posts SET post_password = 'canary' WHERE ID = 22;
UPDATE wp_posts SET post_date_gmt = '2026-03-01 09:00:00' WHERE ID = 20;
UPDATE wp_posts SET guid = 'https://shop.example/shirt.jpg' WHERE ID = 40;
INSERT INTO wp_postmeta VALUES
    (10, '_sku', 'SHIRT'), (10, '_price', '40'), (10, '_price', '45'), (10, '_thumbnail_id', '40'),
    (11, '_sku', 'SHIRT-M'), (11, '_price', '40'), (11, '_manage_stock', 'yes'), (11, '_stock', '2'),
    (11, '_stock_status', 'instock'), (11, '_thumbnail_id', '0'),
    (12, '_price', '45'), (12, '_manage_stock', 'yes'), (12, '_stock', '0'), (12, '_stock_status', 'outofstock'),
    (13, '_price', '45'), (13, '_stock_status', 'instock'),
    (20, '_sku', 'SOAP'), (20, '_price', '3.333'), (20, '_manage_stock', 'no'), (20, '_stock', '0'),
    (20, '_regular_price', '5'), (20, '_global_unique_id', '2000000000015'), (10, '_regular_price', ''),
    (20, '_stock_status', 'instock'), (21, '_price', '1'), (22, '_price', '1'),
    (23, '_sku', 'SPARE'), (23, '_price', '1'), (23, '_stock_status', 'onbackorder'),
    (25, '_manage_stock', 'yes'), (25, '_stock', '1'), (26, '_price', '9'), (26, '_stock_status', 'instock'),
    (26, 'attribute_pa_size', ''), (26, 'attribute_strap', ''),
    (25, '_product_attributes', concat(
        'a:2:{s:5:"strap";a:3:{s:4:"name";s:5:"Strap";s:5:"value";s:11:"Long | Flat";s:8:"position";i:0;}',
        's:7:"pa_size";a:3:{s:4:"name";s:7:"pa_size";s:5:"value";s:0:"";s:8:"position";i:1;}}'
    )),
    (30, 'free_shipping', 'yes');
INSERT INTO wp_terms VALUES (1, 'Shirts &amp; tops', 'shirts'), (2, 'exclude-from-search', 'exclude-from-search'),
    (3, 'Small', 'small'), (4, 'Large', 'large');
INSERT INTO wp_term_taxonomy VALUES (5, 1, 'product_cat'), (6, 2, 'product_visibility'), (7, 3, 'pa_size'), (8, 4, 'pa_size');
INSERT INTO wp_term_relationships VALUES (10, 5), (23, 6), (25, 7), (25, 8);

INSERT INTO wp_wc_orders VALUES
    (101, 'wc-completed', 'EUR', 'shop_order', 16.6, 104.4, 'canary@example.com', '2026-06-01 10:00:00', 0, 'stripe',
        'Ring +49 30 901820 first'),
    (102, 'wc-completed', 'EUR', 'shop_order_refund', 0, -12, NULL, '2026-06-05 10:00:00', 101, NULL, NULL),
    (103, 'wc-cancelled', 'EUR', 'shop_order', 0, 10, 'canary@example.com', '2026-06-02 10:00:00', 0, 'stripe', ''),
    (104, 'wc-failed', 'EUR', 'shop_order', 0, 10, 'canary@example.com', '2026-06-03 10:00:00', 0, 'stripe', ''),
    (105, 'wc-processing', 'EUR', 'shop_order', 0, 10, 'canary@example.com', '2026-06-04 10:00:00', 0, 'cod', ''),
    (106, 'wc-checkout-draft', 'EUR', 'shop_order', 0, 10, NULL, '2026-06-04 11:00:00', 0, '', ''),
    (107, 'wc-packing', 'EUR', 'shop_order', 0, 10, NULL, '2026-06-04 12:00:00', 0, '', ''),
    (108, 'wc-active', 'EUR', 'shop_subscription', 0, 10, NULL, '2026-06-04 13:00:00', 105, '', '');
INSERT INTO wp_wc_order_operational_data VALUES
    (101, '2026-06-01 10:01:00', '2026-06-02 09:00:00', 4, 9, 0.8), (103, '2026-06-02 10:01:00', NULL, 0, 0, 0),
    (104, NULL, NULL, 0, 0, 0), (105, '0000-00-00 00:00:00', NULL, 0, 0, 0);
INSERT INTO wp_woocommerce_order_items VALUES
    (1, 'Linen Shirt - Blue, M', 'line_item', 101), (2, 'Soap', 'line_item', 101), (3, 'Gift wrap', 'fee', 101),
    (4, 'Flat rate', 'shipping', 101), (5, 'june10', 'coupon', 101), (6, 'Soap', 'line_item', 102),
    (7, 'Soap', 'line_item', 105), (8, 'shipfree', 'coupon', 105), (9, 'Soap', 'line_item', 106);
INSERT INTO wp_woocommerce_order_itemmeta VALUES
    (1, '_product_id', '10'), (1, '_variation_id', '11'), (1, '_qty', '2'), (1, '_line_subtotal', '80'),
    (1, '_line_total', '72'), (1, '_cogs_value', '30'), (1, 'Engraving', 'canary'),
    (2, '_product_id', '20'), (2, '_variation_id', '0'), (2, '_qty', '3'), (2, '_line_subtotal', '9.999'),
    (2, '_line_total', '9'), (2, '_cogs_value', '4'), (3, '_line_total', '2'),
    (6, '_product_id', '20'), (6, '_qty', '-3'), (6, '_line_subtotal', '-10'),
    (7, '_product_id', '20'), (7, '_variation_id', '0'), (7, '_qty', '3'), (7, '_line_subtotal', '10');
INSERT INTO wp_comments VALUES
    (101, 'canary@example.com', '2026-06-02 09:00:00', 'Email sent to canary@example.com.', 'order_note'),
    (20, 'canary@example.com', '2026-06-02 09:00:00', 'A canary review', 'review');

ALTER TABLE wp_wc_order_operational_data ADD created_via VARCHAR(100) DEFAULT 'checkout';
CREATE TABLE wp_wc_order_addresses (order_id BIGINT UNSIGNED, address_type VARCHAR(20), city TEXT, country TEXT);
INSERT INTO wp_wc_order_addresses VALUES
    (101, 'billing', 'canary', 'DE'), (101, 'shipping', 'canary', 'AT'), (103, 'billing', 'canary', 'DE');
