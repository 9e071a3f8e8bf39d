// node provider.js PORT SERVICE_URL. Its own login form takes any password.
import Provider from "oidc-provider";

const [port, service] = process.argv.slice(2);
const people = {
  jane: { family_name: "Röe", given_name: "Jane", groups: ["staff", "radiologists"] },
  clerk: { name: "Front Desk", groups: ["staff"] },
  porter: { name: "Night Porter", groups: ["contractors"] },
};

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "cxrdraft",
      client_secret: "secret",
      redirect_uris: [`${service}/auth/callback`],
      grant_types: ["authorization_code", "client_credentials"],
    },
  ],
  claims: { openid: ["sub"], profile: ["name", "family_name", "given_name", "groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  extraTokenClaims: (_, token) => people[token.accountId],
  features: {
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: () => ({ scope: "reports", accessTokenFormat: "jwt" }),
    },
  },
});
provider.listen(Number(port), "127.0.0.1");
