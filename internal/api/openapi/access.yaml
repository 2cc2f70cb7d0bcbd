paths:
  /api/v1/openapi.json:
    get:
      summary: This description. Each operation's x-role is the least role that may call it
      responses:
        "200": {description: An OpenAPI document, content: {application/json: {schema: {type: object}}}}
  /api/v1/session:
    get:
      summary: Who the caller is
      responses:
        "200": {$ref: "#/components/responses/Caller"}
    post:
      summary: Sign in, and receive the session cookie
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties: {name: {type: string}, password: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Caller"}
        "401": {description: The name or password is wrong}
        "429": {description: Too many tries; Retry-After says how long to wait}
    delete:
      summary: Sign out
      responses:
        "204": {description: Signed out}
  /api/v1/session/password:
    put:
      summary: Change one's own password, and end one's other sessions
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [current, password]
              properties: {current: {type: string}, password: {$ref: "#/components/schemas/Password"}}
      responses:
        "204": {description: Changed}
  /api/v1/setup:
    get:
      summary: Whether the box still lacks an administrator
      responses:
        "200": {description: The answer, content: {application/json: {schema: {type: object, properties: {needed: {type: boolean}}}}}}
    post:
      summary: Spend the set-up link's code on the first administrator, and sign them in
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [code, name, password]
              properties: {code: {type: string}, name: {type: string}, password: {$ref: "#/components/schemas/Password"}}
      responses:
        "200": {$ref: "#/components/responses/Caller"}
        "403": {description: The code is wrong or too old}
        "409": {description: There is an administrator already}
  /api/v1/setup/link:
    post:
      summary: Get the set-up link
      responses:
        "200": {$ref: "#/components/responses/SecretLink"}
        "409": {description: There is an administrator already}
  /api/v1/accounts:
    get:
      summary: The people who can sign in
      responses:
        "200":
          description: The accounts, oldest first
          content: {application/json: {schema: {type: object, properties: {accounts: {type: array, items: {$ref: "#/components/schemas/Grant"}}}}}}
    post:
      summary: Add a person
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}}
      responses:
        "201": {description: The account, content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}}
        "409": {description: The name is taken}
  /api/v1/accounts/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    put:
      summary: Set a person's role and shelves and, if one is given, their password
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}}
      responses:
        "204": {description: Changed}
        "409": {description: It would leave no administrator}
    delete:
      summary: Remove a person and end their sessions
      responses:
        "204": {description: Removed}
        "409": {description: It would leave no administrator}
  /api/v1/admin/reset:
    post:
      summary: Make a name an administrator with a new password, and lift the limits on signing in
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                name: {type: string, description: By default the first administrator}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {description: Who was reset, content: {application/json: {schema: {type: object, properties: {name: {type: string}}}}}}
  /api/v1/tokens:
    get:
      summary: The API tokens, without their secrets
      responses:
        "200":
          description: The tokens, oldest first
          content: {application/json: {schema: {type: object, properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Issued"}}}}}}
    post:
      summary: Make an API token
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}}
      responses:
        "201":
          description: The token. Its secret is never shown again
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Issued"}, {properties: {token: {type: string}}}]}}}
  /api/v1/tokens/{id}:
    delete:
      summary: Revoke a token, and end its streams
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "204": {description: Revoked}
  /api/v1/pairing:
    post:
      summary: Ask for this screen to be paired; repeat it with the cookie that it sets, until it is
      responses:
        "200":
          description: The state of the pairing
          content:
            application/json:
              schema:
                type: object
                properties:
                  paired: {type: boolean}
                  code: {type: string, description: Six digits for an administrator to approve}
                  address: {type: string, description: "The box's address on the network, given only to a browser on the box"}
                  setup:
                    type: object
                    description: Given only to a browser on the box, while there is no administrator
                    properties: {url: {type: string}, qr: {type: string, description: A data URL}}
  /api/v1/screens:
    get:
      summary: The paired screens
      responses:
        "200":
          description: The screens, oldest first
          content: {application/json: {schema: {type: object, properties: {screens: {type: array, items: {$ref: "#/components/schemas/Issued"}}}}}}
    post:
      summary: Approve the screen that shows a code
      requestBody:
        content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Screen"}, {required: [code], properties: {code: {type: string}}}]}}}
      responses:
        "201": {description: The screen, content: {application/json: {schema: {$ref: "#/components/schemas/Issued"}}}}
        "404": {description: No screen shows the code}
  /api/v1/screens/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    put:
      summary: Rename a screen, or change its shelves
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Screen"}}}}
      responses:
        "204": {description: Changed}
    delete:
      summary: Unpair a screen
      responses:
        "204": {description: Unpaired}
  /api/v1/kiosk-url:
    post:
      summary: Pair the box's own screen anew, and get the address that opens it
      requestBody:
        content: {application/json: {schema: {type: object, properties: {shelves: {type: array, items: {type: string}, description: None keeps those that it has}}}}}
      responses:
        "200": {$ref: "#/components/responses/SecretLink"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: shelfd_session}
  responses:
    Refusal:
      description: Why the request failed, and the mend
      content:
        application/problem+json:
          schema:
            type: object
            properties:
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
              code: {type: string, description: A stable name for the kind of problem}
              field: {type: string, description: The input at fault}
    Caller:
      description: The caller
      content:
        application/json:
          schema:
            allOf:
              - {$ref: "#/components/schemas/Grant"}
              - properties: {id: {type: string}, kind: {enum: [session, token, screen, command, demo]}}
    SecretLink:
      description: An address that holds a secret
      content: {application/json: {schema: {type: object, properties: {url: {type: string}}}}}
  schemas:
    Password: {type: string, minLength: 10, maxLength: 256}
    Grant:
      type: object
      required: [role]
      properties:
        name: {type: string, maxLength: 64}
        role: {enum: [administrator, staff, display]}
        shelves: {type: array, items: {type: string}, description: The shelves that a display sees. None means all}
    Account:
      allOf: [{$ref: "#/components/schemas/Grant"}, {properties: {password: {$ref: "#/components/schemas/Password"}}}]
    Issued:
      allOf: [{$ref: "#/components/schemas/Grant"}, {properties: {id: {type: string}, created: {type: string, format: date-time}}}]
    Screen:
      type: object
      required: [name]
      properties:
        name: {type: string, maxLength: 64}
        shelves: {type: array, items: {type: string}, description: None means all}
