// Sends the file that `picker` holds to `UploadButton`: its name and size, and then its pieces.
async (picker, limit, pieceSize) => {
  const file = picker.files[0];
  if (!file) return;
  const button = picker.closest(".basketlib-upload");
  const box = button.querySelector("input[type=text]");
  const label = button.querySelector(".basketlib-label");
  const upload = (picker.upload = Math.random());
  const isNewest = () => picker.upload === upload;
  picker.value = ""; // So that the same file can be chosen again.

  // A widget sends only its newest value, so each message must wait for its receipt.
  async function send(message) {
    if (!isNewest()) return;
    const receipt = String(Math.random());
    box.value = JSON.stringify({upload, receipt, ...message});
    box.dispatchEvent(new Event("change", {bubbles: true}));
    while (isNewest() && box.isConnected && box.placeholder !== receipt)
      await new Promise(resume => setTimeout(resume, 10));
  }

  const base64 = piece => new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").pop());
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(piece);
  });

  label.textContent = "Waiting…";
  await send({name: file.name, size: file.size});
  try {
    for (let start = 0; start < file.size && file.size <= limit && isNewest(); start += pieceSize) {
      label.textContent = `Sending ${Math.floor(100 * start / file.size)}%`;
      await send({piece: await base64(file.slice(start, start + pieceSize))});
    }
  } catch (error) {
    await send({problem: error.message});
  }
  if (isNewest()) label.textContent = "Upload";
}
