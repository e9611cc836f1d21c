// The protocols that snarkjet lacks. Their names exist, so that a tool which imports them loads.

import { type FflonkProof, type PlonkProof, type PublicSignals, SnarkjetError } from "../types.js";

type Call<Result> = (...parameters: any[]) => Promise<Result>;

interface Protocol<Proof, Setup> {
  setup: Call<Setup>;
  prove: Call<{ proof: Proof; publicSignals: PublicSignals }>;
  fullProve: Call<{ proof: Proof; publicSignals: PublicSignals }>;
  verify: Call<boolean>;
  exportSolidityCallData: Call<string>;
}

function lacking(name: string): Protocol<never, never> {
  const refuse = async (): Promise<never> => {
    throw new SnarkjetError("Unavailable", `snarkjet has only Groth16; use snarkjs for ${name}`);
  };
  return {
    setup: refuse,
    prove: refuse,
    fullProve: refuse,
    verify: refuse,
    exportSolidityCallData: refuse,
  };
}

export const plonk: Protocol<PlonkProof, void> = lacking("PLONK");
export const fflonk: Protocol<FflonkProof, 0> & { exportSolidityVerifier: Call<string> } = {
  ...lacking("FFLONK"),
  exportSolidityVerifier: lacking("FFLONK").setup,
};
