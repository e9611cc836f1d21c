"use client";

import { useEffect, useState } from "react";

import { prove } from "../prove.mjs";

export default function Page() {
  const [outcome, setOutcome] = useState("");
  useEffect(() => void prove("").catch(String).then(setOutcome), []);
  return <output>{outcome}</output>;
}
