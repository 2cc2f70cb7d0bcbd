paths:
  /api/v1/settings:
    get:
      summary: The settings in force, with secrets masked
      responses:
        "200":
          description: The settings
          content:
            application/json:
              schema:
                type: object
                properties:
                  store: {$ref: "#/components/schemas/StoreSettings"}
                  readers: {type: array, items: {$ref: "#/components/schemas/SettingsEntry"}}
                  shelves: {type: array, items: {$ref: "#/components/schemas/SettingsEntry"}}
                  destinations: {type: array, items: {$ref: "#/components/schemas/SettingsEntry"}}
                  sources: {type: array, items: {$ref: "#/components/schemas/SettingsEntry"}}
                  queries: {type: array, items: {$ref: "#/components/schemas/SettingsEntry"}}
                  declared:
                    type: object
                    description: For `store` and each list, the keys or names that the config file sets. They are read-only here.
                    additionalProperties: {type: array, items: {type: string}}
  /api/v1/settings/store:
    put:
      summary: Replace the single settings; an empty value means the default
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/StoreSettings"}}}}
      responses: &changed
        "204": {description: Stored and in force}
        "409": {description: The config file declares it}
        "422": {description: "A value is wrong, and `field` names it"}
  /api/v1/settings/readers/{name}:
    parameters: &name [{name: name, in: path, required: true, schema: {type: string}}]
    put:
      summary: Add or replace a reader
      requestBody: &entry {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/SettingsEntry"}}}}
      responses: *changed
    delete:
      summary: Remove a reader
      responses: *changed
  /api/v1/settings/shelves/{name}:
    parameters: *name
    put:
      summary: Add or replace a shelf
      requestBody: *entry
      responses: *changed
    delete:
      summary: Remove a shelf
      responses: *changed
  /api/v1/settings/destinations/{name}:
    parameters: *name
    put:
      summary: Add or replace a destination
      requestBody: *entry
      responses: *changed
    delete:
      summary: Remove a destination
      responses: *changed
  /api/v1/settings/sources/{name}:
    parameters: *name
    put:
      summary: Add or replace a source
      requestBody: *entry
      responses: *changed
    delete:
      summary: Remove a source
      responses: *changed
  /api/v1/settings/queries/{name}:
    parameters: *name
    put:
      summary: Add or replace a query
      requestBody: *entry
      responses: *changed
    delete:
      summary: Remove a query
      responses: *changed
components:
  schemas:
    StoreSettings:
      type: object
      properties:
        name: {type: string}
        currency: {type: string}
        time_zone: {type: string}
        region: {type: string}
    SettingsEntry:
      type: object
      description: The same keys as the entry's table in the config file. A secret sent back masked keeps its value.
