"""Yandex Market's YML feeds, which Prom and Rozetka also take."""
