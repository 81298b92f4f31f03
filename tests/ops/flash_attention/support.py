"""Attention cases for the tests: from keywords, and from the vendor's table."""

from tests.support import case_of

CAUSAL = {"mask": "compressed", "sparse_mode": 2}

_NUMBERS = "b n1 n2 s1 s2 d pse_type sparse_mode pre_tokens next_tokens inner_precise"


def attention(**keys):
    return case_of(
        **{"op": "flash_attention", "dtype": "float16", "layout": "BNSD", "n1": 1, "d": 32} | keys
    )


def packed(q_lens, kv_lens=None, **keys):
    return attention(layout="TND", seq_lens_q=q_lens, seq_lens_kv=kv_lens or q_lens, **keys)


def case_of_row(row):
    keys = {name: int(row[name]) for name in _NUMBERS.split()}
    keys |= {name: row[name] for name in ("layout", "dtype", "pse_shape", "mask")}
    keys |= {name: row[name] for name in ("seq_lens_q", "seq_lens_kv") if row[name]}
    return attention(chip=row["soc"], **keys)
