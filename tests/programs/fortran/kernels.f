C     Y = Y + A * X, each vector with a stride of its own.
      SUBROUTINE DAXPY(N, A, X, INCX, Y, INCY)
      INTEGER N, INCX, INCY, I
      DOUBLE PRECISION A, X(*), Y(*)
      DO 10 I = 0, N - 1
         Y(1 + I * INCY) = Y(1 + I * INCY) + A * X(1 + I * INCX)
   10 CONTINUE
      END

C     C = ALPHA * A * B + BETA * C. A is transposed first if HOW is 'T'.
      SUBROUTINE DGEMM(HOW, M, N, K, ALPHA, A, LDA, B, LDB, BETA,
     $                 C, LDC)
      CHARACTER HOW
      INTEGER M, N, K, LDA, LDB, LDC, I, J, L
      DOUBLE PRECISION ALPHA, BETA, A(LDA, *), B(LDB, *), C(LDC, *), SUM
      DO 50 J = 1, N
         DO 10 I = 1, M
            C(I, J) = BETA * C(I, J)
   10    CONTINUE
         IF (HOW .EQ. 'T') THEN
            DO 30 I = 1, M
               SUM = 0
               DO 20 L = 1, K
                  SUM = SUM + A(L, I) * B(L, J)
   20          CONTINUE
               C(I, J) = C(I, J) + ALPHA * SUM
   30       CONTINUE
         ELSE
            DO 40 L = 1, K
               CALL DAXPY(M, ALPHA * B(L, J), A(1, L), 1, C(1, J), 1)
   40       CONTINUE
         END IF
   50 CONTINUE
      END
