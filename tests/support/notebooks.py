import json


def notebook(*cells):
    """As Jupyter saves it: prose, then code cells whose outputs outweigh any program."""
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 200_000}, "metadata": {}}
    code = [
        {"cell_type": "code", "source": cell.splitlines(True), "outputs": [picture]}
        for cell in cells
    ]
    prose = {"cell_type": "markdown", "source": ["# 标题\n", "print('prose')"]}
    return json.dumps({"cells": [prose, *code], "nbformat": 4}, indent=1, ensure_ascii=False)


BATCHES = notebook(
    "!pip install tensorflow\n%matplotlib inline\nimport tensorflow as tf",
    "ds = tf.data.Dataset.range(3).batch(2)\nlen(ds)",
    "%%time\nfor batch in ds:\n    print(batch.numpy())",
)
