"""What the workbench accepts. The command and the library take more."""

UPLOAD_BYTES = 64 << 20
KEPT_BYTES = 1 << 30  # of all uploads together
REQUEST_BYTES = 32 << 20
REPLY_BYTES = 256 << 20
WAITING_JOBS = 32  # for one worker
JOB_SECONDS = 600

LAYERS, LAYER_UNITS, POINTS = 6, 64, 5_000
LEARNED_INPUTS = 2_000
COORDINATE = 1_000  # of a point that is painted or drawn
TABLE_COLUMNS = 8  # inputs, and outputs, of a truth table that is filled in
DELAY = 100  # ticks of a connection that is wired by hand
WIRED_PORTS = 500  # inputs and outputs of a task that is wired by hand
