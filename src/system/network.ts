/** The variables that a process needs to reach a judge from behind a proxy. */

export const CERTIFICATE_FILES: readonly string[] = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];

export const NETWORK_VARIABLES: readonly string[] = [
  ...["HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "HTTP_PROXY"].flatMap((name) => [
    name,
    name.toLowerCase(),
  ]),
  ...CERTIFICATE_FILES,
  "SSL_CERT_DIR",
  "NODE_USE_SYSTEM_CA",
];
