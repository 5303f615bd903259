/** An object that notices if it, or what only it refers to, has been freed or mixed up. */
final class Token {
    final int id;
    private final int[] proof;

    Token(int id) {
        this.id = id;
        proof = new int[] {~id, id * 31};
    }

    /** Takes over the other's proof. */
    Token(Token other) {
        id = other.id;
        proof = other.proof;
    }

    static Token checked(Object object) {
        Token token = (Token) object;
        if (token.proof.length != 2 || token.proof[0] != ~token.id || token.proof[1] != token.id * 31)
            throw new AssertionError("token " + token.id + " is damaged");
        return token;
    }
}
