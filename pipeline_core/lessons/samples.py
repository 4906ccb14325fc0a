"""Programs and records to begin with in the playground."""

from pipeline_core.engine.messages import message_class
from pipeline_core.engine.tfrecord_format import frame
from pipeline_core.lessons import snippets

MIXED_UP = "MIXED UP"

BARE_LINE = "Dataset.from_tensor_slices(train_images).shuffle(BUFFER_SIZE).batch(BATCH_SIZE)\n"

TRAINING = """\
import keras
import tensorflow as tf

(images, labels), _ = keras.datasets.cifar10.load_data()


def augment(image, label):
    return tf.image.random_flip_left_right(image), label


dataset = tf.data.Dataset.from_tensor_slices((images, labels))
dataset = dataset.map(augment).shuffle(20_000)
train = dataset.take(40_000).batch(100)
validation = dataset.skip(40_000).batch(100)

model.fit(train, validation_data=validation, epochs=10)
"""

PYTORCH = """\
from torch.utils.data import DataLoader, DistributedSampler
from torchvision import datasets, transforms

images = datasets.CIFAR10("data", transform=transforms.ToTensor())
sampler = DistributedSampler(images)
loader = DataLoader(images, 128, sampler=sampler, num_workers=4)

for epoch in range(10):
    for x, y in loader:
        train_step(model, x, y)
"""

PREFETCH = """\
import tensorflow as tf

dataset = tf.data.Dataset.range(12)
dataset = dataset.filter(lambda x: x % 3 != 0)
dataset = dataset.map(lambda x: x * x).batch(2).prefetch(2)

for batch in dataset:
    print(batch.numpy())
"""

LEAK = """\
import tensorflow as tf

dataset = tf.data.Dataset.range(8).shuffle(8, seed=1)
train = dataset.take(5)
validation = dataset.skip(5)

print("train", [int(x) for x in train])
print("validation", [int(x) for x in validation])
"""

HIDDEN_ERROR = f"""{snippets.V1}
names = tf.train.string_input_producer(["captions.rec"], capacity=1)
_, record = tf.TFRecordReader().read(names)
spec = {{"image/image_id": tf.FixedLenFeature([], tf.int64)}}
image_id = tf.parse_single_example(record, spec)["image/image_id"]
batch = tf.train.batch([image_id], 2, capacity=2)

{snippets.session(snippets.fetch(2), epochs=False)}
"""

_FILL_AND_FETCH = "sess.run(pool.enqueue_many([tf.range(7)]))\nprint(sess.run(batch))"
DEADLOCK = f"""{snippets.V1}
pool = tf.RandomShuffleQueue(8, 5, tf.int32, shapes=[()])
batch = tf.train.batch([pool.dequeue()], batch_size=4, capacity=4)

{snippets.session(_FILL_AND_FETCH, epochs=False)}
"""

_FETCH_APART = "print(sess.run(images), sess.run(labels))\nprint(*sess.run([images, labels]))"
FETCHED_APART = f"""{snippets.V1}
pair = tf.train.slice_input_producer(
    [[1, 2, 3, 4, 5, 6], [10, 20, 30, 40, 50, 60]], shuffle=False, capacity=2)
images, labels = tf.train.batch(pair, 2, capacity=2)

{snippets.session(_FETCH_APART, epochs=False)}
"""

WRONG_KEY = """\
import tensorflow as tf

with tf.io.TFRecordWriter("A.rec") as writer:
    for key, value in ("id", 1), ("id", 2), ("number", 3):
        feature = tf.train.Feature(int64_list=tf.train.Int64List(value=[value]))
        example = tf.train.Example(features={"feature": {key: feature}})
        writer.write(example.SerializeToString())

spec = {"id": tf.io.FixedLenFeature([], tf.int64)}
dataset = tf.data.TFRecordDataset("A.rec")
dataset = dataset.map(lambda record: tf.io.parse_single_example(record, spec))
for example in dataset:
    print(example["id"].numpy())
"""

PYTHON_IN_MAP = """\
import tensorflow as tf

def double(x):
    print("Python is running double")
    return 2 * x

dataset = tf.data.Dataset.range(3).map(double)
for x in dataset:
    print(x.numpy())
"""


def unpaired(num_threads: int) -> str:
    """Images and labels in queues of their own, which only timing keeps in step."""
    body = f"""\
x, y = sess.run(batch)
print(x, y, "paired" if (y == 10 * x).all() else "{MIXED_UP}")"""
    return f"""{snippets.V1}
images = tf.train.input_producer([1, 2, 3, 4], shuffle=False, capacity=4)
labels = tf.train.input_producer([10, 20, 30, 40], shuffle=False, capacity=4)
pair = [images.dequeue(), labels.dequeue()]
batch = tf.train.batch(pair, 2, num_threads={num_threads}, capacity=2)

{snippets.session(body, epochs=False)}
"""


_CAPTIONS = (
    "a dog runs",
    "two cats sleep on a sofa",
    "a red kite",
    "a boat on a lake",
    "snow",
    "a dog sleeps on snow",
)


def captions() -> bytes:
    """Six SequenceExamples with the features that im2txt's records have."""
    vocabulary = list(dict.fromkeys(" ".join(_CAPTIONS).split()))
    records = []
    for number, caption in enumerate(_CAPTIONS, 1):
        example = message_class("SequenceExample")()
        context, lists = example.context.feature, example.feature_lists.feature_list
        context["image/image_id"].int64_list.value.append(number)
        context["image/data"].bytes_list.value.append(b"image %d" % number)
        for word in caption.split():
            lists["image/caption"].feature.add().bytes_list.value.append(word.encode())
            lists["image/caption_ids"].feature.add().int64_list.value.append(
                vocabulary.index(word) + 1
            )
        records.append(frame(example.SerializeToString(deterministic=True)))
    return b"".join(records)
