const URLS = {
  "circuit.wasm": new URL("../../../examples/invoice/circuit.wasm", import.meta.url),
  "circuit_final.zkey": new URL("../../../examples/invoice/circuit_final.zkey", import.meta.url),
  "input.json": new URL("../../../examples/invoice/input.json", import.meta.url),
};

/** The files of the repository's example, which are served with the page. */
export function example(cancelled: AbortSignal): Promise<File[]> {
  const file = async ([name, url]: [string, URL]): Promise<File> => {
    try {
      const response = await fetch(url, { signal: cancelled });
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      return new File([await response.blob()], name);
    } catch (error) {
      throw new Error(`cannot fetch the example's ${name}: ${(error as Error).message}`);
    }
  };
  return Promise.all(Object.entries(URLS).map(file));
}
