// usage: node browser.mjs URL isolated|plain FOLDER
// Drives the example page in Chromium. For each back end it prints the page's status, and saves the
// canvas's pixels and a screenshot.
import { writeFileSync } from "node:fs";

import { importTool } from "./tools.mjs";

const [url, isolation, folder] = process.argv.slice(2);
const { chromium } = (await importTool("playwright-core")).default;
const browser = await chromium.launch({
  executablePath: "/usr/bin/chromium",
  args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--disable-quic"],
});
const page = await browser.newPage({ viewport: { width: 760, height: 620 } });
page.on("console", (message) => console.error(message.text()));
page.on("pageerror", (error) => console.error(error));
if (isolation === "plain") {
  await page.route(url, async (route) =>
    route.fulfill({ response: await route.fetch(), headers: { "Content-Type": "text/html" } }),
  );
}
await page.goto(url);

try {
  for (const name of ["WebGPU", "WebAssembly"]) {
    await page.getByLabel(name).check();
    const status = page.locator("output", { hasText: new RegExp(`${name}.* ms a frame`) });
    await status.waitFor({ timeout: 120000 });
    // What the other back end drew must not pass for this one's.
    const pixels = await page.evaluate(async () => {
      const context = document.querySelector("canvas").getContext("2d");
      context.clearRect(0, 0, 640, 360);
      while (!context.getImageData(0, 0, 1, 1).data[3]) await new Promise(requestAnimationFrame);
      return btoa(
        Array.from(context.getImageData(0, 0, 640, 360).data, (byte) =>
          String.fromCharCode(byte),
        ).join(""),
      );
    });
    writeFileSync(`${folder}/${name}.rgba`, Buffer.from(pixels, "base64"));
    await page.screenshot({ path: `${folder}/${name}.png` });
    console.log(await status.textContent());
  }
} finally {
  console.error(await page.locator("output").textContent());
  await browser.close();
}
