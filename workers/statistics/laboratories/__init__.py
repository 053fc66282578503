"""How well laboratories agree: ISO 5725-2, ASTM E691, ISO 13528 and ASTM E2489."""
