"""The storefront as an OAuth 2.1 authorization server, where a shopper signs in by an emailed code."""
