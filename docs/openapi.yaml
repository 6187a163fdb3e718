openapi: 3.1.0
info:
  title: flashsale
  version: 0.1.0
  description: >-
    Times are RFC 3339 in UTC, and amounts are integers in the currency's minor unit. Under overload
    any request may also get the gateway's own 429 or 5xx, which has no `code`. After a 5xx or a lost
    answer the outcome is unknown, and sending again is always safe. Answers may gain fields.
  license: {name: MIT OR Apache-2.0, identifier: MIT OR Apache-2.0}

paths:
  /s/{sale}:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The buyer's page, the same for everyone
      responses:
        '200': {description: The page., content: {text/html: {schema: {type: string}}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /assets/{version}/{name}:
    parameters:
      - {name: version, in: path, required: true, schema: {type: string}}
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      summary: A script, style or icon of the page, which never changes under its URL
      responses:
        '200':
          description: The file.
          content:
            text/javascript: {schema: {type: string}}
            text/css: {schema: {type: string}}
            image/svg+xml: {schema: {type: string}}
        '404': {$ref: '#/components/responses/NotFound'}

  /api/time:
    get:
      summary: The server's clock, never cached
      responses:
        '200':
          description: Milliseconds since 1970.
          content:
            application/json:
              schema: {type: object, required: [now_ms], properties: {now_ms: {type: integer}}}

  /api/sales/{sale}:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The status, the same for everyone and cacheable for 1 s
      responses:
        '200': {description: The status., content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/entry:
    parameters: [{$ref: '#/components/parameters/sale'}]
    post:
      summary: Enter the line
      description: >-
        Before the opening this gives a `draw`, and after it a newcomer gets a `place`. Entering again
        gives the same, in every state. Every ticket works until a week after the end.
      security: [{shopToken: []}]
      responses:
        '200':
          description: The buyer's ticket and standing.
          content:
            application/json:
              schema:
                type: object
                required: [ticket, draw, place]
                properties:
                  ticket: {type: string}
                  draw: {type: [number, 'null'], minimum: 0, exclusiveMaximum: 1, description: 'The place is `floor(draw × line.drawn)`.'}
                  place: {type: [integer, 'null'], minimum: 0, description: 'Counted from 0, and at least `line.drawn`.'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/turn:
    parameters: [{$ref: '#/components/parameters/sale'}]
    post:
      summary: Ask for an order URL
      description: >-
        The turn has come when the buyer's place is below the item's `admitted`. There is no URL before
        that, before the opening, while paused, or while the item has nothing left.
      security: [{ticket: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [item], properties: {item: {type: string}}}}}
      responses:
        '200':
          description: A path that works for this buyer, item and sale, or when to ask again.
          content:
            application/json:
              schema:
                oneOf:
                  - {type: object, required: [order_url], properties: {order_url: {type: string, pattern: ^/}}}
                  - type: object
                    required: [order_url, retry_after_ms]
                    properties: {order_url: {type: 'null'}, retry_after_ms: {type: integer, minimum: 1, maximum: 30000}}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/orders/{item}/{turn}:
    parameters:
      - {$ref: '#/components/parameters/sale'}
      - {name: item, in: path, required: true, schema: {type: string}}
      - {name: turn, in: path, required: true, schema: {type: string}}
    post:
      summary: Order, at the `order_url` that the turn gave
      description: >-
        The checks run in this order: 413, 401, 403, 400, 429, an existing order, `ended`, `paused`,
        stock. A buyer who waits for `Retry-After` is not limited again by `buyer_interval`.
      security: [{ticket: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [quantity], properties: {quantity: {type: integer, minimum: 1, maximum: 20}}}}}
      responses:
        '200': {$ref: '#/components/responses/Order', description: The order that this buyer already has.}
        '202': {$ref: '#/components/responses/Order', description: 'A new order, which from now on cannot be lost.'}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '410': {$ref: '#/components/responses/Ended'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/sales/{sale}/order:
    parameters: [{$ref: '#/components/parameters/sale'}]
    get:
      summary: The buyer's order
      security: [{ticket: []}]
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '503': {$ref: '#/components/responses/Busy'}
    delete:
      summary: Cancel an unpaid order; repeating this is harmless
      security: [{ticket: []}]
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '503': {$ref: '#/components/responses/Busy'}

  /api/payments:
    post:
      summary: The shop's payment callback
      description: Sign it anew and send it again until it gets 200, 400 or 404. A pending order gets 503.
      security: [{webhookSignature: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type]
              properties:
                type: {type: string, description: Any type but `payment.succeeded` changes nothing.}
                data:
                  type: object
                  required: [order_id, payment_id, amount, currency]
                  properties:
                    order_id: {type: string}
                    payment_id: {type: string, minLength: 1, maxLength: 255}
                    amount: {type: integer, minimum: 0}
                    currency: {type: string}
      responses:
        '200':
          description: The order, paid or with a refund due. Empty if another `type` names no order.
          content:
            application/json:
              schema: {oneOf: [{$ref: '#/components/schemas/Order'}, {type: object, maxProperties: 0}]}
        '400': {$ref: '#/components/responses/InvalidRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '503': {$ref: '#/components/responses/Busy'}

components:
  securitySchemes:
    shopToken: {type: http, scheme: bearer, bearerFormat: JWT, description: The token from the shop's login.}
    ticket: {type: http, scheme: bearer, description: The ticket from an entry.}
    webhookSignature: {type: apiKey, in: header, name: webhook-signature, description: 'Standard Webhooks, with `webhook-id` and `webhook-timestamp`.'}

  parameters:
    sale: {name: sale, in: path, required: true, schema: {type: string, pattern: '^[a-z0-9-]{1,40}$'}}

  headers:
    RetryAfter: {required: true, schema: {type: integer, minimum: 1}, description: Seconds.}

  responses:
    Order:
      description: The order.
      content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
    InvalidRequest:
      description: The `detail` names the field.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: invalid_request}}}}}
    Unauthenticated:
      description: The token, ticket or signature is missing, wrong or out of date.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: unauthenticated}}}}}
    Forbidden:
      description: The token has no verified phone, or the order URL is not this buyer's.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {enum: [phone_not_verified, invalid_order_url]}}}}}
    NotFound:
      description: There is no such sale, order or file.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {enum: [unknown_sale, no_order, not_found]}}}}}
    Conflict:
      description: Refusals about stock are about the one item. With `all_held`, units may still return.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {enum: [all_held, sold_out, not_enough, paused, not_cancellable]}}}}}
    Ended:
      description: The sale has ended.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: ended}}}}}
    TooLarge:
      description: The body is over 16 KiB.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: too_large}}}}}
    RateLimited:
      description: The buyer or their address is over its limit.
      headers: {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: rate_limited}}}}}
    Busy:
      description: Overload or a passing fault, which says nothing about stock.
      headers: {Retry-After: {$ref: '#/components/headers/RetryAfter'}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem', properties: {code: {const: busy}}}}}

  schemas:
    Time: {type: string, format: date-time, pattern: Z$}
    OptionalTime: {oneOf: [{$ref: '#/components/schemas/Time'}, {type: 'null'}]}

    Problem:
      description: An RFC 9457 problem document.
      type: object
      required: [type, title, status, code, detail]
      properties: {type: {type: string}, title: {type: string}, status: {type: integer}, code: {type: string}, detail: {type: string}}

    Status:
      type: object
      required: [id, title, state, starts_at, ends_at, currency, max_per_buyer, items, line]
      properties:
        id: {type: string}
        title: {type: string}
        state:
          enum: [ended, paused, upcoming, open, all_held, sold_out]
          description: The first that holds. It lags by at most 5 s at the origin; opening and ending by the clock do not lag.
        starts_at: {$ref: '#/components/schemas/Time'}
        ends_at: {$ref: '#/components/schemas/Time'}
        currency: {type: string}
        max_per_buyer: {type: integer}
        items:
          type: array
          items:
            type: object
            required: [id, name, price, stock, left, sold_out, admitted, per_second]
            properties:
              id: {type: string}
              name: {type: string}
              price: {type: integer}
              stock: {type: integer}
              left: {type: integer, minimum: 0}
              sold_out: {type: boolean, description: 'Nothing is left, and no order can return any.'}
              admitted: {type: integer, description: The turn has come for every place below this. Under `first_come` it is 4294967295.}
              per_second: {type: integer, description: How far the front last moved.}
        line:
          type: object
          required: [entered, drawn, most_per_second, as_of]
          properties:
            entered: {type: integer}
            drawn: {type: [integer, 'null'], description: 'How many entered before the opening; null until then.'}
            most_per_second: {type: integer, description: The fastest that a front can move.}
            as_of: {$ref: '#/components/schemas/Time'}

    Order:
      type: object
      required: [id, sale, item, quantity, amount, currency, state, created_at, pay_by, checkout_url, payment_id, paid_at, refunds_due]
      properties:
        id: {type: string}
        sale: {type: string}
        item: {type: string}
        quantity: {type: integer, minimum: 1}
        amount: {type: integer}
        currency: {type: string}
        state: {enum: [pending, unpaid, paid, expired, cancelled]}
        created_at: {$ref: '#/components/schemas/Time'}
        pay_by: {$ref: '#/components/schemas/OptionalTime', description: Null while pending. An unpaid order expires `pay_grace` after it.}
        checkout_url: {type: [string, 'null'], description: Null unless unpaid.}
        payment_id: {type: [string, 'null']}
        paid_at: {$ref: '#/components/schemas/OptionalTime'}
        refunds_due:
          type: array
          items:
            type: object
            required: [payment_id, amount, currency, reason]
            properties:
              payment_id: {type: string}
              amount: {type: integer}
              currency: {type: string}
              reason: {enum: [too_late, already_paid, wrong_amount, cancelled]}
