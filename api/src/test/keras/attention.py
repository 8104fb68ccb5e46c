from fixtures import ALL, KERAS3, case, floats, ints, write

QUERY, VALUE, KEY = floats(None, None, 4), floats(None, 4, 3), floats(None, 4, 4)


def embed(L, tokens):
    return L.Embedding(3, 4, mask_zero=True)(tokens)


def transformer(L, tokens):
    x = embed(L, tokens)
    for dropout in (0.0, 0.1):
        x = L.LayerNormalization()(L.Add()([x, L.MultiHeadAttention(2, 2, dropout=dropout)(x, x)]))
    return x


def crossed(L, a, b):
    """Whichever layer Keras runs first is the only one to see the masks."""
    a, b = embed(L, a), embed(L, b)
    first, second, deeper = (L.MultiHeadAttention(1, 2) for _ in range(3))
    c = L.Dense(4)(a)
    return [first(a, b), second(b, a), L.MultiHeadAttention(1, 2)(c, c), L.Dense(2)(deeper(c, c))]


case("weights", lambda L, q, v, k: L.MultiHeadAttention(2, 3, value_dim=2)(q, v, k), QUERY, VALUE, KEY, formats=ALL)

case("multi_head", lambda L, q, v, mask: [
    *L.MultiHeadAttention(2, 3, use_bias=False, output_shape=(2, 3))(q, v, return_attention_scores=True),
    L.MultiHeadAttention(1, 2)(query=q, value=q, use_causal_mask=True),
    L.MultiHeadAttention(2, 2)(v, v, attention_mask=mask),
], QUERY, VALUE, ints(None, 4, 4, high=2))

case("axes", lambda L, x: [
    *L.MultiHeadAttention(2, 2)(x, x, return_attention_scores=True),
    L.MultiHeadAttention(2, 2, attention_axes=2)(x, x),
], floats(None, 2, 3, 4))

case("masked", lambda L, a, b: [
    L.MultiHeadAttention(2, 2)(embed(L, a), embed(L, b)),
    *L.MultiHeadAttention(2, 2)(embed(L, a), embed(L, b), use_causal_mask=True, return_attention_scores=True),
], ints(None, None, high=3), ints(None, 6, high=3))

case("transformer", transformer, ints(None, 6, high=3))

case("order", crossed, ints(None, 6, high=3), ints(None, 6, high=3), formats=KERAS3)

case("grouped", lambda L, q, v: [
    L.GroupQueryAttention(2, 4, 2)(q, v),
    *L.GroupQueryAttention(3, 2, 1, use_gate=True, sliding_window=2)(q, q, use_causal_mask=True, return_attention_scores=True),
    L.MultiHeadAttention(2, 2, use_gate=True, sliding_window=2)(q, q),
], QUERY, KEY, formats=("keras3.keras", "keras3.h5"))

case("plain", lambda L, q, v, k: [
    L.Attention()([q, k]),
    *L.Attention(use_scale=True)([q, v, k], return_attention_scores=True, use_causal_mask=True),
    L.Attention(use_scale=True, score_mode="concat")([q, v, k]),
    L.AdditiveAttention()([q, k]),
    L.AdditiveAttention(use_scale=False)([q, v, k]),
], QUERY, VALUE, KEY)

case("plain_masked", lambda L, a, b: [
    L.Attention()([embed(L, a), embed(L, b)]),
    L.AdditiveAttention()([embed(L, a), embed(L, b)], use_causal_mask=True),
], ints(None, None, high=3), ints(None, 6, high=3))

write()
