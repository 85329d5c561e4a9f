"""One time step of one row, forward and backward, in Keras's gate order.

Every loop touches few arrays and calls nothing, so that LLVM vectorises it. `gates` is reused
three times: it arrives as the recurrent product, leaves the forward step as the gates' values,
and leaves the backward step as the gradient of that product.
"""

import numba
import numpy as np

# No "nnan" among the fast-math flags: a diverged model must still give a NaN loss.
compiled = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz"}
)
inlined = numba.njit(inline="always")

f32 = np.float32
ONE, HALF, SATURATED = f32(1), f32(0.5), f32(8.5)
FEW_ROWS = 32


@inlined
def tanh(x: np.float32) -> np.float32:
    """A minimax rational fit, exact to float32 rounding. The library's tanh does not vectorise."""
    x = SATURATED if x > SATURATED else x
    x = -SATURATED if x < -SATURATED else x
    s = x * x
    above = (f32(1.425002239e-08) * s + f32(2.123679424e-05)) * s + f32(3.533144411e-03)
    below = (f32(8.137149390e-07) * s + f32(3.347432805e-04)) * s + f32(2.601938057e-02)
    above = (above * s + f32(1.341250028e-01)) * s + ONE
    below = (below * s + f32(4.674582403e-01)) * s + ONE
    return x * above / below


@inlined
def sigmoid(x: np.float32) -> np.float32:
    return HALF + HALF * tanh(HALF * x)


@inlined
def add_to(total: np.ndarray, values: np.ndarray) -> None:
    for j in range(len(total)):
        total[j] += values[j]


@inlined
def copy_to(target: np.ndarray, values: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] = values[j]


@inlined
def gru_step(
    gates: np.ndarray, word: np.ndarray, bias: np.ndarray, state: np.ndarray, kept: np.ndarray
) -> None:
    """Advance `state`. `kept` receives the candidate's recurrent term, before the reset gate."""
    n = len(state)
    for j in range(2 * n):
        gates[j] = sigmoid(gates[j] + word[j] + bias[j])
    update, reset, candidate = gates[:n], gates[n : 2 * n], gates[2 * n :]
    word, bias = word[2 * n :], bias[2 * n :]
    for j in range(n):
        kept[j] = candidate[j] + bias[j]
    for j in range(n):
        candidate[j] = tanh(word[j] + reset[j] * kept[j])
    for j in range(n):
        state[j] = candidate[j] + update[j] * (state[j] - candidate[j])


@inlined
def gru_step_back(
    gates: np.ndarray,
    d_word: np.ndarray,
    d_state: np.ndarray,
    previous: np.ndarray,
    kept: np.ndarray,
    carry: np.ndarray,
) -> None:
    """Add to `d_word`. `carry` holds the gradient that skips the gates to the previous state."""
    n = len(d_state)
    update, reset, candidate = gates[:n], gates[n : 2 * n], gates[2 * n :]
    for j in range(n):
        d_state[j] += carry[j]
        carry[j] = d_state[j] * update[j]
    for j in range(n):
        through = d_state[j] * (ONE - update[j])
        update[j] = through * update[j] * (previous[j] - candidate[j])
        d_state[j] = through * (ONE - candidate[j] * candidate[j])
    for j in range(n):
        candidate[j] = d_state[j] * reset[j]
        reset[j] = candidate[j] * kept[j] * (ONE - reset[j])
    add_to(d_word[: 2 * n], gates)
    add_to(d_word[2 * n :], d_state)


@inlined
def lstm_step(
    gates: np.ndarray, word: np.ndarray, state: np.ndarray, memory: np.ndarray, kept: np.ndarray
) -> None:
    """Advance `state` and `memory`. `kept` receives the previous memory."""
    n = len(state)
    add_to(gates, word)
    admit, forget = gates[:n], gates[n : 2 * n]
    candidate, emit = gates[2 * n : 3 * n], gates[3 * n :]
    for j in range(2 * n):
        gates[j] = sigmoid(gates[j])
    for j in range(n):
        candidate[j] = tanh(candidate[j])
    for j in range(n):
        emit[j] = sigmoid(emit[j])
    copy_to(kept, memory)
    for j in range(n):
        memory[j] = forget[j] * memory[j] + admit[j] * candidate[j]
    for j in range(n):
        state[j] = emit[j] * tanh(memory[j])


@inlined
def lstm_step_back(
    gates: np.ndarray, d_word: np.ndarray, d_state: np.ndarray, kept: np.ndarray, carry: np.ndarray
) -> None:
    """Add to `d_word`. `carry` holds the gradient of the memory."""
    n = len(d_state)
    admit, forget = gates[:n], gates[n : 2 * n]
    candidate, emit = gates[2 * n : 3 * n], gates[3 * n :]
    for j in range(n):
        kept[j] *= forget[j]
    for j in range(n):
        shown = tanh(kept[j] + admit[j] * candidate[j])
        through = d_state[j] * emit[j]
        emit[j] = through * shown * (ONE - emit[j])
        d_state[j] = through * (ONE - shown * shown)
    for j in range(n):
        d_state[j] += carry[j]
        carry[j] = d_state[j] * forget[j]
    for j in range(n):
        forget[j] = d_state[j] * kept[j] * (ONE - forget[j])
    for j in range(n):
        through = d_state[j] * admit[j]
        admit[j] = through * candidate[j] * (ONE - admit[j])
        candidate[j] = through * (ONE - candidate[j] * candidate[j])
    add_to(d_word, gates)


@compiled
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """BLAS first repacks `right`, which for a few rows takes several times the arithmetic."""
    if len(left) > FEW_ROWS:
        np.dot(left, right, out)
        return
    out[:] = 0
    whole = len(right) // 8 * 8
    for k in range(0, whole, 8):
        a, b, c, d = right[k], right[k + 1], right[k + 2], right[k + 3]
        e, f, g, h = right[k + 4], right[k + 5], right[k + 6], right[k + 7]
        for row in range(len(left)):
            x, total = left[row], out[row]
            xa, xb, xc, xd = x[k], x[k + 1], x[k + 2], x[k + 3]
            xe, xf, xg, xh = x[k + 4], x[k + 5], x[k + 6], x[k + 7]
            for j in range(len(total)):
                first = xa * a[j] + xb * b[j] + xc * c[j] + xd * d[j]
                total[j] += first + xe * e[j] + xf * f[j] + xg * g[j] + xh * h[j]
    for k in range(whole, len(right)):
        for row in range(len(left)):
            for j in range(out.shape[1]):
                out[row, j] += left[row, k] * right[k, j]


@compiled
def run_forward(
    projected: np.ndarray,
    recurrent: np.ndarray,
    recurrent_bias: np.ndarray,
    words: np.ndarray,
    places: np.ndarray,
    steps: np.ndarray,
    gates: np.ndarray,
    previous: np.ndarray,
    kept: np.ndarray,
    output: np.ndarray,
    column: int,
) -> None:
    """Run one direction over packed tokens; step t is `steps[t]:steps[t + 1]`, longest row first.

    Token p reads `projected[words[p]]` and writes `output[places[p], column:]`. Buffers with a
    row per token record what `run_backward` needs; shorter ones are scratch space for one step.
    """
    units = len(recurrent)
    is_gru = recurrent.shape[1] == 3 * units
    recording = len(gates) == len(words)
    state = np.zeros((steps[1], units), f32)
    memory = np.zeros((steps[1], units), f32)
    for t in range(len(steps) - 1):
        rows = steps[t + 1] - steps[t]
        first = steps[t] if recording else 0
        multiply(state[:rows], recurrent, gates[first : first + rows])
        for row in range(rows):
            token, slot = steps[t] + row, first + row
            word = projected[words[token]]
            if recording:
                copy_to(previous[slot], state[row])
            if is_gru:
                gru_step(gates[slot], word, recurrent_bias, state[row], kept[slot])
            else:
                lstm_step(gates[slot], word, state[row], memory[row], kept[slot])
            copy_to(output[places[token]][column : column + units], state[row])


@compiled
def run_backward(
    d_projected: np.ndarray,
    recurrent_transposed: np.ndarray,
    d_recurrent_bias: np.ndarray,
    words: np.ndarray,
    places: np.ndarray,
    steps: np.ndarray,
    gates: np.ndarray,
    previous: np.ndarray,
    kept: np.ndarray,
    d_output: np.ndarray,
    column: int,
) -> None:
    """Add up `d_projected` and `d_recurrent_bias`, and turn `gates` into gradients."""
    units = recurrent_transposed.shape[1]
    is_gru = len(recurrent_transposed) == 3 * units
    d_state = np.zeros((steps[1], units), f32)
    carry = np.zeros((steps[1], units), f32)
    for t in range(len(steps) - 2, -1, -1):
        rows = steps[t + 1] - steps[t]
        for row in range(rows):
            token = steps[t] + row
            d_word, d_row = d_projected[words[token]], d_state[row]
            add_to(d_row, d_output[places[token]][column : column + units])
            if is_gru:
                gru_step_back(gates[token], d_word, d_row, previous[token], kept[token], carry[row])
                add_to(d_recurrent_bias, gates[token])
            else:
                lstm_step_back(gates[token], d_word, d_row, kept[token], carry[row])
        multiply(gates[steps[t] : steps[t + 1]], recurrent_transposed, d_state[:rows])
