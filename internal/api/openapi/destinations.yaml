paths:
  /api/v1/destinations:
    get:
      summary: Each destination's state, backlog and last error
      responses:
        "200": {description: The destinations, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationStatuses"}}}}
  /api/v1/destinations/test:
    post:
      summary: Try a destination before saving it; no event is sent
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, description: "The keys of a [[destination]] entry"}}}
      responses:
        "200": {description: The result, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationTest"}}}}
        "422": {description: A setting is wrong}
  /api/v1/destinations/{name}/test:
    post:
      summary: Try a saved destination; no event is sent
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The result, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationTest"}}}}
        "404": {description: No such destination}
  /api/v1/destinations/{name}/block:
    post:
      summary: Stop sending at once, until released
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The new status, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationStatus"}}}}
        "404": {description: No such destination}
  /api/v1/destinations/{name}/release:
    post:
      summary: End a block, or retry at once
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The new status, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationStatus"}}}}
        "404": {description: No such destination}
  /api/v1/destinations/{name}/skip:
    post:
      summary: Put a gap in place of the refused event, and release
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The new status, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationStatus"}}}}
        "404": {description: No such destination}
        "409": {description: No event was refused}
  /api/v1/destinations/{name}/rewind:
    post:
      summary: Send again what is still kept, with the same delivery numbers
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {from: {type: integer, description: The first seq to send again}}}}}
      responses:
        "200": {description: The new status, content: {application/json: {schema: {$ref: "#/components/schemas/DestinationStatus"}}}}
        "404": {description: No such destination}
  /api/v1/transactions:
    get:
      summary: In-doubt transactions, as the SQL destinations list them now
      responses:
        "200": {description: The transactions, content: {application/json: {schema: {$ref: "#/components/schemas/InDoubtTransactions"}}}}
  /api/v1/transactions/history:
    get:
      summary: What was done to transactions by hand, newest first
      responses:
        "200": {description: The actions, content: {application/json: {schema: {$ref: "#/components/schemas/TransactionHistory"}}}}
  /api/v1/transactions/{id}/commit:
    post:
      summary: Commit an in-doubt transaction
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {force: {type: boolean}}}}}
      responses:
        "200": {description: Done and recorded, content: {application/json: {schema: {$ref: "#/components/schemas/TransactionAction"}}}}
        "404": {description: Not in doubt}
        "409": {description: It goes against the logged decision; repeat it with force}
  /api/v1/transactions/{id}/rollback:
    post:
      summary: Roll back an in-doubt transaction
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {force: {type: boolean}}}}}
      responses:
        "200": {description: Done and recorded, content: {application/json: {schema: {$ref: "#/components/schemas/TransactionAction"}}}}
        "404": {description: Not in doubt}
        "409": {description: It goes against the logged decision; repeat it with force}
  /api/v1/transactions/{id}/forget:
    post:
      summary: Stop waiting for a server that is gone
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: Done and recorded, content: {application/json: {schema: {$ref: "#/components/schemas/TransactionAction"}}}}
        "404": {description: Not in doubt}
        "409": {description: A server still holds it prepared}
components:
  schemas:
    DestinationStatuses:
      type: object
      properties:
        destinations: {type: array, items: {$ref: "#/components/schemas/DestinationStatus"}}
    DestinationStatus:
      type: object
      properties:
        name: {type: string}
        link: {type: string, enum: [http, mqtt, postgres, mysql]}
        commit_group: {type: string}
        state: {type: string, enum: [online, offline, blocked]}
        since: {type: string, format: date-time}
        backlog: {type: integer, description: Events not yet accepted}
        max_backlog: {type: integer}
        delivered: {type: integer, description: The last delivery number accepted}
        dropped: {type: integer, description: Events replaced by gaps}
        last_sent: {type: string, format: date-time}
        drain:
          type: object
          description: Present while a backlog is being worked off
          properties:
            percent: {type: integer}
            per_second: {type: integer}
            seconds_left: {type: integer}
        error: {$ref: "#/components/schemas/DestinationFailure"}
        refused: {type: string, description: The id of the event that skip would pass over}
        warning: {$ref: "#/components/schemas/DestinationFailure"}
    DestinationFailure:
      type: object
      properties:
        code: {type: string}
        message: {type: string}
        mend: {type: string}
    DestinationTest:
      type: object
      properties:
        ok: {type: boolean}
        error: {$ref: "#/components/schemas/DestinationFailure"}
    InDoubtTransactions:
      type: object
      properties:
        transactions:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              decision: {type: string, enum: [commit, rollback, unknown]}
              automatic: {type: boolean, description: Recovery will end it by itself}
              branches:
                type: array
                items: {type: object, properties: {destination: {type: string}, state: {type: string, enum: [prepared, unreachable]}}}
        unreachable:
          type: array
          items: {type: object, properties: {destination: {type: string}, error: {$ref: "#/components/schemas/DestinationFailure"}}}
    TransactionHistory:
      type: object
      properties:
        actions: {type: array, items: {$ref: "#/components/schemas/TransactionAction"}}
    TransactionAction:
      type: object
      properties:
        time: {type: string, format: date-time}
        id: {type: string}
        action: {type: string, enum: [commit, rollback, forget]}
        decision: {type: string, enum: [commit, rollback, unknown]}
        against_decision: {type: boolean}
