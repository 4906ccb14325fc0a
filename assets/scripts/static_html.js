// Shows pictures that Python has drawn in full.

export default function mount({ data, parentElement }) {
  parentElement.querySelector(".figures").innerHTML = data.html;
}
